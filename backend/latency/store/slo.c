/* Parses and formats the objectives of --slo; see qos/slo.h. slo_tracker.c evaluates them. */
#include "qos/slo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define LONGEST_SPEC 96

static bool refuse_spec(const char *text, const char *cause, struct error *error)
{
	return error_set(error, STATUS_USAGE,
			 "'%.60s' %s; write [METRIC:]pNN<DURATION in quotes, such as "
			 "'ttft:p99<80ms'",
			 text, cause);
}

static bool find_metric(const char *word, enum metric *metric)
{
	for (*metric = 0; *metric < METRIC_COUNT; (*metric)++)
		if (strcmp(word, enum_word(&metric_names, *metric)) == 0)
			return true;
	return false;
}

static bool parse_percent(const char *word, double *percent)
{
	return word[0] == 'p' && word[1 + strspn(word + 1, "0123456789.")] == '\0' &&
	       text_to_real(word + 1, percent) && *percent > 0 && *percent < 100;
}

bool slo_parse(const char *text, struct slo *slo, struct error *error)
{
	char spec[LONGEST_SPEC + 1], *percent = spec;

	if (strlen(text) > LONGEST_SPEC)
		return refuse_spec(text, "is too long", error);
	for (size_t i = 0; i <= strlen(text); i++)
		spec[i] = (char)tolower((unsigned char)text[i]);
	char *limit = strchr(spec, '<');

	if (!limit)
		return refuse_spec(text, "has no limit", error);
	*limit++ = '\0';
	char *colon = strchr(spec, ':');

	slo->metric = METRIC_REQUEST;
	if (colon) {
		*colon = '\0';
		percent = colon + 1;
		if (!find_metric(text_trim(spec), &slo->metric))
			return refuse_spec(text, "names a metric other than request, ttft or tpot",
					   error);
	}
	if (!parse_percent(text_trim(percent), &slo->percent))
		return refuse_spec(text, "needs a percentile above 0 and below 100, as in p99.9",
				   error);
	if (!units_parse_duration(text_trim(limit + (*limit == '=')), &slo->limit_ns, error))
		return false;
	return slo->limit_ns > 0 || refuse_spec(text, "has a limit of zero", error);
}

bool slo_check(const char *text, struct error *error)
{
	struct slo slo;

	return slo_parse(text, &slo, error);
}

static bool contains_slo(const struct slo *slo, const struct slo *slos, size_t count)
{
	for_each(other, slos, count)
		if (other->metric == slo->metric && other->percent == slo->percent &&
		    other->limit_ns == slo->limit_ns)
			return true;
	return false;
}

bool slo_parse_all(const struct text_list *specs, struct slo **slos, size_t *count,
		   struct error *error)
{
	struct slo *parsed = NULL;
	size_t parsed_count = 0;

	for_each(spec, specs->items, specs->count) {
		struct slo slo = { 0 };

		if (!slo_parse(*spec, &slo, error)) {
			free(parsed);
			return error_prefix(error, "--slo");
		}
		if (!contains_slo(&slo, parsed, parsed_count))
			*ARRAY_PUSH(parsed, parsed_count) = slo;
	}
	*slos = parsed;
	*count = parsed_count;
	return true;
}

struct strbuf slo_format(const struct slo *slo)
{
	bool in_seconds = slo->limit_ns >= NS_PER_S;

	return strbuf_format("p%.9g<%.9g%s", slo->percent,
			     (double)slo->limit_ns / (double)(in_seconds ? NS_PER_S : NS_PER_MS),
			     in_seconds ? "s" : "ms");
}
