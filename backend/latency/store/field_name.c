#include "latency/store/field_name.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define LONGEST_NAME 64
#define STATISTICS                                                                                 \
	"avg average averages mean median stddev deviation percentile percentiles quantile "       \
	"quantiles"
#define LIMITS_AND_SETTINGS                                                                        \
	"min max minimum maximum slo sla target limit limits threshold thresholds budget "         \
	"args config configuration configured setting settings summary benchmark"

static const struct {
	enum field_name_rank rank;
	enum metric metric;
	const char *names[10];
} known_names[] = {
	{ FIELD_NAME_PRECISE,
	  METRIC_REQUEST,
	  { "latency", "request_latency", "total_latency", "e2e", "e2el", "e2e_latency",
	    "e2e_request_latency" } },
	{ FIELD_NAME_VAGUE,
	  METRIC_REQUEST,
	  { "duration", "elapsed", "request_duration", "request_time", "response_time",
	    "total_time" } },
	{ FIELD_NAME_PRECISE,
	  METRIC_TTFT,
	  { "ttft", "time_to_first_token", "first_token_latency" } },
	{ FIELD_NAME_PRECISE, METRIC_TPOT, { "tpot", "time_per_output_token", "time_per_token" } },
	{ FIELD_NAME_VAGUE, METRIC_TPOT, { "itl", "inter_token_latency" } },
};

/* Writes @text in lower case, with one '_' between words. @words has room for twice @length. */
static void split_words(const unsigned char *text, size_t length, char *words)
{
	bool is_new_word = false;
	char *end = words;

	for (size_t i = 0; i < length; i++) {
		if (isascii(text[i]) && !isalnum(text[i])) {
			is_new_word = true;
			continue;
		}
		if (end > words && (is_new_word || (isupper(text[i]) && islower(text[i - 1]))))
			*end++ = '_';
		*end++ = (char)tolower(text[i]);
		is_new_word = false;
	}
	*end = '\0';
}

/* Removes a last word such as "_ms" or "_in_ms", and returns that unit, or 0. */
static int64_t cut_unit(char *words)
{
	char *last = strrchr(words, '_');
	int64_t unit_ns = units_time_scale(last ? last + 1 : words);

	/* Units above a second are not accepted, because "latency_min" is a minimum. */
	if (!unit_ns || unit_ns > NS_PER_S)
		return 0;
	if (last)
		*last = '\0';
	last = strrchr(words, '_');
	if (last && strcmp(last, "_in") == 0)
		*last = '\0';
	return unit_ns;
}

struct field_name field_name_parse(const char *text, size_t length)
{
	char words[2 * LONGEST_NAME + 1];

	if (length > LONGEST_NAME)
		return (struct field_name){ 0 };
	split_words((const unsigned char *)text, length, words);
	int64_t unit_ns = cut_unit(words);

	for_each(known, known_names, ARRAY_SIZE(known_names))
		for (const char *const *name = known->names; *name; name++)
			if (strcmp(words, *name) == 0)
				return (struct field_name){ known->rank, known->metric, unit_ns,
							    *name, false };
	return (struct field_name){
		.unit_ns = unit_ns,
		.is_only_unit =
			unit_ns && (units_time_scale(words) ||
				    field_name_is_among(words, strlen(words),
							"time times unit units value values in")),
	};
}

bool field_name_fits_anything(const struct field_name *name)
{
	return text_equal(name->name, "duration") || text_equal(name->name, "elapsed");
}

bool field_name_is_among(const char *word, size_t length, const char *list)
{
	int first = length ? tolower((unsigned char)*word) : 0;

	for (const char *entry = list; first && (entry = strchr(entry, first)); entry++)
		if ((entry == list || entry[-1] == ' ') && strcspn(entry, " ") == length &&
		    strncasecmp(entry, word, length) == 0)
			return true;
	return false;
}

/* Returns whether @word is like "p50", "p999" or "99th". A day of the month is not. */
static bool is_percentile(const char *word, size_t length)
{
	if (length < 3 || length > 5)
		return false;
	if (tolower((unsigned char)*word) == 'p')
		return strspn(word + 1, "0123456789") >= length - 1;
	return length == 4 && *word >= '5' && *word <= '9' && strncasecmp(word + 2, "th", 2) == 0;
}

static bool is_statistic(const char *word, size_t length)
{
	return is_percentile(word, length) || field_name_is_among(word, length, STATISTICS);
}

bool field_name_is_summary(const char *word, size_t length)
{
	return is_statistic(word, length) || field_name_is_among(word, length, LIMITS_AND_SETTINGS);
}

static bool has_part(const char *text, size_t length, bool (*matches)(const char *, size_t))
{
	char words[2 * LONGEST_NAME + 1] = "";

	split_words((const unsigned char *)text, MIN(length, LONGEST_NAME), words);
	for (const char *word = words; *word; word += *word == '_') {
		size_t word_length = strcspn(word, "_");

		if (matches(word, word_length))
			return true;
		word += word_length;
	}
	return false;
}

bool field_name_has_summary(const char *text, size_t length)
{
	return has_part(text, length, field_name_is_summary);
}

bool field_name_has_statistic(const char *text, size_t length)
{
	return has_part(text, length, is_statistic);
}

/* Only exact words make a prefix, since "latency: (...)" is a regex and "vllm:..." a name. */
const char *field_name_parse_prefix(const char *spec, struct field_name *prefix)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const char *rest = text_after(spec, enum_word(&metric_names, metric));
		const char *colon = rest ? strchr(rest, ':') : NULL;
		char unit[16];

		if (!colon || (colon > rest && *rest != '_'))
			continue;
		if (colon > rest) {
			text_format(unit, sizeof(unit), "%.*s", (int)(colon - rest - 1), rest + 1);
			if (!units_time_scale(unit))
				continue;
			prefix->unit_ns = units_time_scale(unit);
		}
		prefix->metric = metric;
		return colon + 1;
	}
	return spec;
}
