#include "latency/logs/line_formats.h"

#include <ctype.h>
#include <json.h>
#include <string.h>
#include <strings.h>

#include "latency/store/value_parse.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define BLANKS " \t"
#define QUOTES "\"'"

/* The values that were found under a name in one line, with the rank of that name. */
struct named_values {
	struct log_line_values *values;
	enum field_name_rank ranks[METRIC_COUNT];
	bool is_invalid[METRIC_COUNT];
	struct error *error;
};

/*
 * Keeps a value unless a name of higher rank has given that metric. Two different values of equal
 * rank make the line invalid. If @is_parsed is false, the value could not be parsed, and @error
 * says why.
 */
static void add_named_value(struct named_values *found, struct field_name field, bool is_parsed,
			    double ms, const struct error *error)
{
	struct opt_real *value = &found->values->ms[field.metric];
	bool is_repeated = field.rank == found->ranks[field.metric];

	if (field.rank < found->ranks[field.metric])
		return;
	if (!is_parsed)
		*found->error = *error;
	else if (is_repeated && value->known && value->value != ms)
		error_set(found->error, STATUS_FAILED,
			  "it has several %s latencies; pick one with --latency-regex",
			  enum_word(&metric_names, field.metric));
	found->is_invalid[field.metric] =
		!is_parsed ||
		(is_repeated && (found->is_invalid[field.metric] || value->value != ms));
	found->ranks[field.metric] = field.rank;
	*value = (struct opt_real){ is_parsed, ms };
}

static enum log_line_kind classify_line(const struct named_values *found)
{
	enum log_line_kind kind = LOG_LINE_UNRELATED;

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (found->is_invalid[metric])
			return LOG_LINE_INVALID;
		if (found->ranks[metric])
			kind = LOG_LINE_VALUES;
	}
	return kind;
}

static bool is_in_name(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '-';
}

/* Returns whether @word changes the name after it: "p99 latency" is not that of a request. */
static bool is_qualifier(const char *word, size_t length)
{
	static const char *const qualifiers[] = { "avg", "average", "mean",    "median",
						  "min", "max",	    "minimum", "maximum",
						  "slo", "queue",   "token",   "percentile" };

	for_each(qualifier, qualifiers, ARRAY_SIZE(qualifiers))
		if (strlen(*qualifier) == length && strncasecmp(word, *qualifier, length) == 0)
			return true;
	return length > 1 && tolower((unsigned char)word[0]) == 'p' &&
	       strspn(word + 1, "0123456789") == length - 1;
}

/* Skips the "(ms)" of "latency (ms): 12". */
static const char *skip_bracketed_unit(const char *text)
{
	const char *open = text + (*text == ' ');
	size_t length = *open == '(' || *open == '[' ? value_unit_length(open + 1) : 0;

	return length && (open[length + 1] == ')' || open[length + 1] == ']') ? open + length + 2
									      : text;
}

static void find_after_name(struct named_values *found, const char *name, const char *name_end)
{
	const char *field_end = skip_bracketed_unit(name_end);
	const char *value = field_end + strspn(field_end, QUOTES BLANKS);
	bool is_assigned = *value == ':' || *value == '=';
	struct error error;
	double ms;

	if (is_assigned)
		value += 1 + strspn(value + 1, QUOTES BLANKS);
	if (!value_starts_with_number(value))
		return;
	struct field_name field = field_name_parse(name, (size_t)(field_end - name));

	/* A vague name such as "duration" counts only if a ':' or '=' follows it. */
	if (field.rank == FIELD_NAME_PRECISE || (field.rank && is_assigned)) {
		bool is_parsed = value_parse_prefix(value, field.unit_ns, &ms, &error) != NULL;

		add_named_value(found, field, is_parsed, ms, &error);
	}
}

static void find_in_text(struct named_values *found, const char *text)
{
	bool is_qualified = false;

	while (*text) {
		const char *end = text;

		while (is_in_name(*end))
			end++;
		if (end > text && !is_qualified)
			find_after_name(found, text, end);
		is_qualified = *end == ' ' && is_qualifier(text, (size_t)(end - text));
		text = *end ? end + 1 : end;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): the tokener has limited the depth */
static void find_in_object(struct named_values *found, json_object *object)
{
	json_object_iter member;

	json_object_object_foreachC(object, member)
	{
		struct field_name field = field_name_parse(member.key, strlen(member.key));
		struct error error;
		double ms;

		if (!field.rank || !member.val)
			continue;
		bool is_parsed =
			value_parse(json_object_get_string(member.val), field.unit_ns, &ms, &error);

		add_named_value(found, field, is_parsed, ms, &error);
	}
	json_object_object_foreachC(object, member)
	{
		if (json_object_is_type(member.val, json_type_object) &&
		    classify_line(found) == LOG_LINE_UNRELATED)
			find_in_object(found, member.val);
	}
}

static enum log_line_kind parse_json(struct named_values *found, const char *line)
{
	json_tokener *tokener = memory_require(json_tokener_new_ex(LIMIT_JSON_DEPTH));

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object *object = json_tokener_parse_ex(tokener, line, (int)strlen(line));
	enum json_tokener_error cause = json_tokener_get_error(tokener);

	json_tokener_free(tokener);
	if (!object) {
		error_set(found->error, STATUS_FAILED, "not JSON (%s); write one object a line",
			  cause == json_tokener_continue ? "cut off"
							 : json_tokener_error_desc(cause));
		return LOG_LINE_INVALID;
	}
	error_set(found->error, STATUS_FAILED,
		  "it has no key such as latency_ms, ttft_ms or tpot_s; use --latency-regex");
	find_in_object(found, object);
	json_object_put(object);
	return classify_line(found);
}

/* Removes the quotes and the empty cells that a spreadsheet may put around a value. */
static char *strip_cell(char *line)
{
	char *cell = line + strspn(line, ";" BLANKS QUOTES);
	size_t length = strlen(cell);

	while (length && strchr(",;" BLANKS QUOTES, cell[length - 1]))
		cell[--length] = '\0';
	return cell;
}

static bool parse_heading(struct line_formats *formats, const char *line)
{
	struct field_name field = field_name_parse(line, strlen(line));

	/* "time (s)" may head a file, but later it is just another line of a log. */
	if (!field.rank && (!field.unit_ns || formats->has_values || strpbrk(line, "0123456789,;")))
		return false;
	if (!field.unit_ns)
		field.unit_ns = formats->heading.unit_ns;
	formats->heading = field;
	return true;
}

static enum log_line_kind parse_cell(struct line_formats *formats, const char *cell,
				     struct log_line_values *values, struct error *error)
{
	struct opt_real *value = &values->ms[formats->heading.metric];
	int64_t unit_ns = formats->heading.unit_ns ? formats->heading.unit_ns : NS_PER_MS;

	if (value_starts_with_number(cell)) {
		value->known = value_parse(cell, unit_ns, &value->value, error);
		return value->known ? LOG_LINE_VALUES : LOG_LINE_INVALID;
	}
	if (!*cell || parse_heading(formats, cell) || *cell == '#')
		return LOG_LINE_EMPTY;
	error_set(error, STATUS_FAILED,
		  "it has no latency such as 12.5 or 'latency: 12 ms'; use --latency-regex");
	return LOG_LINE_UNRELATED;
}

enum log_line_kind line_formats_parse(struct line_formats *formats, char *line,
				      struct log_line_values *values, struct error *error)
{
	struct named_values found = { .values = values, .error = error };
	enum log_line_kind kind;

	*values = (struct log_line_values){ 0 };
	line = text_trim(line);
	/* A Python dictionary, {'a': 1}, is not JSON, and is searched as text. */
	if (*line == '{' && line[1] != '\'') {
		kind = parse_json(&found, strip_cell(line));
	} else {
		if (*line != '#')
			find_in_text(&found, line);
		kind = classify_line(&found);
		if (kind == LOG_LINE_UNRELATED)
			kind = parse_cell(formats, strip_cell(line), values, error);
	}
	formats->has_values |= kind == LOG_LINE_VALUES;
	return kind;
}
