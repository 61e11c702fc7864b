#include "governor/terms.h"

#include <strings.h>

#include "qos/governor.h"
#include "qos/memory.h"

static const char *const words[POLICY_KINDS] = { "off", "auto", "gate", "pace", "gauge", "duty" };
const struct enum_names policy_names = { words, POLICY_KINDS };

bool terms_parse_kind(const char *text, enum policy_kind *kind, struct error *error)
{
	for (*kind = 0; *kind < POLICY_KINDS; (*kind)++)
		if (strcasecmp(text, words[*kind]) == 0)
			return true;
	return error_set(error, STATUS_USAGE,
			 "'%.40s' is no policy; give off, auto, gate, pace, gauge or duty", text);
}

bool governor_check_policy(const char *text, struct error *error)
{
	enum policy_kind kind;

	return terms_parse_kind(text, &kind, error);
}

void terms_set_slos(struct policy_terms *terms, const struct slo *slos, size_t count)
{
	double percents[METRIC_COUNT] = { 0 };

	terms->allowed_misses = 1;
	for_each(slo, slos, count) {
		int64_t *limit_ns = &terms->limits_ns[slo->metric];

		if (slo->percent < percents[slo->metric] ||
		    (slo->percent == percents[slo->metric] && slo->limit_ns > *limit_ns))
			continue;
		percents[slo->metric] = slo->percent;
		*limit_ns = slo->limit_ns;
		terms->allowed_misses = MIN(terms->allowed_misses, (100 - slo->percent) / 100);
	}
}

bool terms_have_slo(const struct policy_terms *terms)
{
	for_each(limit_ns, terms->limits_ns, METRIC_COUNT)
		if (*limit_ns)
			return true;
	return false;
}

double terms_ratio(const struct policy_terms *terms, enum metric metric, double latency_ns)
{
	return terms->limits_ns[metric] ? latency_ns / (double)terms->limits_ns[metric] : 0;
}
