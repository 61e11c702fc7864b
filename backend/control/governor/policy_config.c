#include "control/governor/policy_config.h"

#include <stdlib.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/governor.h"
#include "qos/memory.h"

/*
 * These are the defaults of --min-run. A job whose ranks or RDMA peers wait for each other needs
 * more, so that a collective operation can finish before it times out.
 */
#define LONE_MIN_RUN_NS (250 * NS_PER_MS)
#define RANKS_MIN_RUN_NS (6 * NS_PER_S)
#define RDMA_MIN_RUN_NS (15 * NS_PER_S)

static const char *const words[POLICY_KINDS] = {
	"off", "auto", "gate", "pace", "activity", "gauge", "duty",
};
const struct enum_names policy_names = { words, POLICY_KINDS };

bool policy_config_parse_kind(const char *text, enum policy_kind *kind, struct error *error)
{
	for (*kind = 0; *kind < POLICY_KINDS; (*kind)++)
		if (strcasecmp(text, words[*kind]) == 0)
			return true;
	return error_set(
		error, STATUS_USAGE,
		"'%.40s' is no policy; give off, auto, gate, pace, activity, gauge or duty", text);
}

bool governor_check_policy(const char *text, struct error *error)
{
	enum policy_kind kind;

	return policy_config_parse_kind(text, &kind, error);
}

void policy_config_set_slos(struct policy_config *config, const struct slo *slos, size_t count)
{
	double percents[METRIC_COUNT] = { 0 };

	config->allowed_misses = 1;
	for_each(slo, slos, count) {
		int64_t *limit_ns = &config->limits_ns[slo->metric];

		if (slo->percent < percents[slo->metric] ||
		    (slo->percent == percents[slo->metric] && slo->limit_ns > *limit_ns))
			continue;
		percents[slo->metric] = slo->percent;
		*limit_ns = slo->limit_ns;
		config->allowed_misses = MIN(config->allowed_misses, (100 - slo->percent) / 100);
	}
}

bool policy_config_read(const struct settings *settings, struct policy_config *config,
			struct error *error)
{
	struct slo *slos;
	size_t count;

	if (!slo_parse_all(&settings->slo, &slos, &count, error))
		return false;
	policy_config_set_slos(config, slos, count);
	free(slos);
	config->linger_ns = settings->linger_ns;
	return true;
}

int64_t policy_config_min_run_ns(const struct settings *settings, bool has_several_ranks,
				 bool has_qps)
{
	if (settings->min_run_ns)
		return settings->min_run_ns;
	if (has_qps)
		return RDMA_MIN_RUN_NS;
	return has_several_ranks ? RANKS_MIN_RUN_NS : LONE_MIN_RUN_NS;
}

bool policy_config_has_slo(const struct policy_config *config)
{
	for_each(limit_ns, config->limits_ns, METRIC_COUNT)
		if (*limit_ns)
			return true;
	return false;
}

double policy_config_slo_ratio(const struct policy_config *config, enum metric metric,
			       double latency_ns)
{
	return config->limits_ns[metric] ? latency_ns / (double)config->limits_ns[metric] : 0;
}
