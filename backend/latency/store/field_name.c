#include "latency/store/field_name.h"

#include <ctype.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define LONGEST_NAME 64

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
				return (struct field_name){ known->rank, known->metric, unit_ns };
	return (struct field_name){ .unit_ns = unit_ns };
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
