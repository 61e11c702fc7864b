#include "latency/logs/line_regex.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/regex_compile.h"
#include "latency/store/value_parse.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

enum {
	GROUP_ALL,
	GROUP_VALUE,
	GROUP_UNIT,
	GROUP_COUNT
};

struct line_regex {
	regex_t regex;
	enum metric metric;
	int64_t unit_ns; /* 0 if the prefix names none */
};

struct line_regex_set {
	size_t count;
	struct line_regex items[];
};

static bool compile_regex(struct line_regex *pattern, const char *spec, struct error *error)
{
	struct field_name prefix = { .metric = METRIC_REQUEST };
	const char *regex = field_name_parse_prefix(spec, &prefix);

	pattern->metric = prefix.metric;
	pattern->unit_ns = prefix.unit_ns;
	/* glibc would read \d as the letter d, and the regex would silently never match. */
	if (strstr(regex, "\\d"))
		return error_set(error, STATUS_USAGE, "POSIX has no \\d; write [0-9]");
	if (!regex_compile(&pattern->regex, regex, 0, error))
		return false;
	if (pattern->regex.re_nsub)
		return true;
	regfree(&pattern->regex);
	return error_set(error, STATUS_USAGE,
			 "it has no group; put the value in one, as in 'took ([0-9.]+) ms'");
}

bool latency_check_regex(const char *text, struct error *error)
{
	struct line_regex pattern;

	if (!compile_regex(&pattern, text, error))
		return error_prefix(error, "'%.100s'", text);
	regfree(&pattern.regex);
	return true;
}

struct line_regex_set *line_regex_compile(const struct text_list *specs, struct error *error)
{
	struct line_regex_set *patterns =
		memory_alloc(1, sizeof(*patterns) + specs->count * sizeof(struct line_regex));

	for_each(spec, specs->items, specs->count) {
		if (!compile_regex(&patterns->items[patterns->count], *spec, error)) {
			error_prefix(error, "--latency-regex '%.100s'", *spec);
			line_regex_free(patterns);
			return NULL;
		}
		patterns->count++;
	}
	return patterns;
}

void line_regex_free(struct line_regex_set *patterns)
{
	if (!patterns)
		return;
	for_each(pattern, patterns->items, patterns->count)
		regfree(&pattern->regex);
	free(patterns);
}

/*
 * Returns whether the value is only part of a longer number, as when "([0-9]+) ms" matches in
 * "1,250 ms". A separator that the regex itself matches is taken to be intended.
 */
static bool splits_number(const char *line, const regmatch_t *groups)
{
	regoff_t start = groups[GROUP_VALUE].rm_so, end = groups[GROUP_VALUE].rm_eo;

	if (end == groups[GROUP_ALL].rm_eo && value_continues_number(line + end))
		return true;
	if (isdigit((unsigned char)line[end]) &&
	    !(end > start && isalpha((unsigned char)line[end - 1])))
		return true;
	if (start && isdigit((unsigned char)line[start - 1]))
		return true;
	if (!start || start != groups[GROUP_ALL].rm_so)
		return false;
	return line[start - 1] == '-' || line[start - 1] == '.' ||
	       (start > 1 && isdigit((unsigned char)line[start - 2]) &&
		value_continues_number(line + start - 1));
}

static bool parse_match(const struct line_regex *pattern, const char *line,
			const regmatch_t *groups, struct log_line_values *values,
			struct error *error)
{
	regmatch_t value = groups[GROUP_VALUE], unit = groups[GROUP_UNIT];
	const char *start = text_skip_blanks(line + value.rm_so), *end = line + value.rm_eo;
	double *ms = &values->ms[pattern->metric].value;
	char text[2 * LIMIT_REGEX_SUBJECT_BYTES];

	if (splits_number(line, groups) || value_is_later_part(line, start))
		return error_set(error, STATUS_FAILED,
				 "--latency-regex matches only part of a number or duration; "
				 "start its group at the first digit, and widen it");
	if (unit.rm_so < value.rm_eo)
		unit = (regmatch_t){ value.rm_eo, value.rm_eo };
	text_format(text, sizeof(text), "%.*s%.*s", value.rm_eo - value.rm_so, line + value.rm_so,
		    unit.rm_eo - unit.rm_so, line + unit.rm_so);
	if (!value_parse(text, pattern->unit_ns ? pattern->unit_ns : NS_PER_MS, ms, error))
		return false;
	/* A duration with a unit is read whole from the line, wherever the groups end. */
	if (value_unit_length(end) || (value_has_unit(start) && !isdigit((unsigned char)end[-1])))
		return value_parse_prefix(start, 0, ms, error) != NULL;
	if (value_has_unit(text))
		return true;
	if (value.rm_eo == groups[GROUP_ALL].rm_eo && isalpha((unsigned char)*end))
		return error_set(error, STATUS_FAILED, "its unit is unknown; use ns, us, ms or s");
	values->is_unit_assumed[pattern->metric] = !pattern->unit_ns;
	return true;
}

enum log_line_kind line_regex_parse(const struct line_regex_set *patterns, const char *line,
				    struct log_line_values *values, struct error *error)
{
	char subject[LIMIT_REGEX_SUBJECT_BYTES + 1] = "";
	size_t length = strnlen(line, LIMIT_REGEX_SUBJECT_BYTES);
	bool is_cut = line[length] != '\0';
	enum log_line_kind kind = LOG_LINE_SKIPPED;

	*values = (struct log_line_values){ 0 };
	if (!*text_skip_blanks(line))
		return LOG_LINE_EMPTY;
	memcpy(subject, line, length);
	for_each(pattern, patterns->items, patterns->count) {
		struct opt_real *value = &values->ms[pattern->metric];
		regmatch_t groups[GROUP_COUNT];

		if (value->known ||
		    regexec(&pattern->regex, subject, GROUP_COUNT, groups, is_cut ? REG_NOTEOL : 0))
			continue;
		/* A match that reaches the cut may have lost the end of its number. */
		if (groups[GROUP_VALUE].rm_so < 0 ||
		    (is_cut && (size_t)groups[GROUP_ALL].rm_eo == length))
			continue;
		value->known = parse_match(pattern, line, groups, values, error);
		if (!value->known)
			return LOG_LINE_INVALID;
		kind = LOG_LINE_VALUES;
	}
	if (kind == LOG_LINE_VALUES || !is_cut)
		return kind;
	error_set(error, STATUS_FAILED,
		  "no --latency-regex matches its first 1 KiB, which is all that is searched");
	return LOG_LINE_UNRELATED;
}
