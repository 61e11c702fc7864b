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

/* The named values of one line. */
struct findings {
	struct line_values *values;
	enum label_rank ranks[METRIC_COUNT];
	bool refused[METRIC_COUNT];
	struct error *error;
};

static void note(struct findings *findings, struct label label, bool is_read, double ms,
		 const struct error *error)
{
	struct opt_real *value = &findings->values->ms[label.metric];
	bool is_repeated = label.rank == findings->ranks[label.metric];

	if (label.rank < findings->ranks[label.metric])
		return;
	if (!is_read)
		*findings->error = *error;
	else if (is_repeated && value->known && value->value != ms)
		error_set(findings->error, STATUS_FAILED,
			  "it has several %s latencies; pick one with --latency-regex",
			  enum_word(&metric_names, label.metric));
	findings->refused[label.metric] =
		!is_read ||
		(is_repeated && (findings->refused[label.metric] || value->value != ms));
	findings->ranks[label.metric] = label.rank;
	*value = (struct opt_real){ is_read, ms };
}

static enum line_kind conclude(const struct findings *findings)
{
	enum line_kind kind = LINE_FOREIGN;

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (findings->refused[metric])
			return LINE_REFUSED;
		if (findings->ranks[metric])
			kind = LINE_VALUES;
	}
	return kind;
}

static bool is_in_name(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '-';
}

/* "p99 latency" and "queue latency" are not those of a request. */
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

/* Passes the "(ms)" of "latency (ms): 12". */
static const char *skip_bracketed_unit(const char *text)
{
	const char *open = text + (*text == ' ');
	size_t length = *open == '(' || *open == '[' ? amount_unit_length(open + 1) : 0;

	return length && (open[length + 1] == ')' || open[length + 1] == ']') ? open + length + 2
									      : text;
}

static void find_after_name(struct findings *findings, const char *name, const char *name_end)
{
	const char *label_end = skip_bracketed_unit(name_end);
	const char *value = label_end + strspn(label_end, QUOTES BLANKS);
	bool is_assigned = *value == ':' || *value == '=';
	struct error error;
	double ms;

	if (is_assigned)
		value += 1 + strspn(value + 1, QUOTES BLANKS);
	if (!amount_is_next(value))
		return;
	struct label label = label_parse(name, (size_t)(label_end - name));

	if (label.rank == LABEL_PRECISE || (label.rank && is_assigned)) {
		bool is_read = amount_take(value, label.unit_ns, &ms, &error) != NULL;

		note(findings, label, is_read, ms, &error);
	}
}

static void find_in_text(struct findings *findings, const char *text)
{
	bool is_qualified = false;

	while (*text) {
		const char *end = text;

		while (is_in_name(*end))
			end++;
		if (end > text && !is_qualified)
			find_after_name(findings, text, end);
		is_qualified = *end == ' ' && is_qualifier(text, (size_t)(end - text));
		text = *end ? end + 1 : end;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): the tokener has limited the depth */
static void find_in_object(struct findings *findings, json_object *object)
{
	json_object_iter member;

	json_object_object_foreachC(object, member)
	{
		struct label label = label_parse(member.key, strlen(member.key));
		struct error error;
		double ms;

		if (!label.rank || !member.val)
			continue;
		bool is_read = amount_parse(json_object_get_string(member.val), label.unit_ns, &ms,
					    &error);

		note(findings, label, is_read, ms, &error);
	}
	json_object_object_foreachC(object, member)
	{
		if (json_object_is_type(member.val, json_type_object) &&
		    conclude(findings) == LINE_FOREIGN)
			find_in_object(findings, member.val);
	}
}

static enum line_kind parse_json(struct findings *findings, const char *line)
{
	json_tokener *tokener = memory_require(json_tokener_new_ex(LIMIT_JSON_DEPTH));

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object *object = json_tokener_parse_ex(tokener, line, (int)strlen(line));
	enum json_tokener_error cause = json_tokener_get_error(tokener);

	json_tokener_free(tokener);
	if (!object) {
		error_set(findings->error, STATUS_FAILED, "not JSON (%s); write one object a line",
			  cause == json_tokener_continue ? "cut off"
							 : json_tokener_error_desc(cause));
		return LINE_REFUSED;
	}
	error_set(findings->error, STATUS_FAILED,
		  "it has no key such as latency_ms, ttft_ms or tpot_s; use --latency-regex");
	find_in_object(findings, object);
	json_object_put(object);
	return conclude(findings);
}

/* A spreadsheet may quote a cell, and surround it with empty ones. */
static char *strip_cell(char *line)
{
	char *cell = line + strspn(line, ";" BLANKS QUOTES);
	size_t length = strlen(cell);

	while (length && strchr(",;" BLANKS QUOTES, cell[length - 1]))
		cell[--length] = '\0';
	return cell;
}

static bool take_heading(struct forms *forms, const char *line)
{
	struct label label = label_parse(line, strlen(line));

	/* "time (s)" may head a file, but later it is just another line of a log. */
	if (!label.rank && (!label.unit_ns || forms->has_values || strpbrk(line, "0123456789,;")))
		return false;
	if (!label.unit_ns)
		label.unit_ns = forms->heading.unit_ns;
	forms->heading = label;
	return true;
}

static enum line_kind parse_cell(struct forms *forms, const char *cell, struct line_values *values,
				 struct error *error)
{
	struct opt_real *value = &values->ms[forms->heading.metric];
	int64_t unit_ns = forms->heading.unit_ns ? forms->heading.unit_ns : NS_PER_MS;

	if (amount_is_next(cell)) {
		value->known = amount_parse(cell, unit_ns, &value->value, error);
		return value->known ? LINE_VALUES : LINE_REFUSED;
	}
	if (!*cell || take_heading(forms, cell) || *cell == '#')
		return LINE_EMPTY;
	error_set(error, STATUS_FAILED,
		  "it has no latency such as 12.5 or 'latency: 12 ms'; use --latency-regex");
	return LINE_FOREIGN;
}

enum line_kind forms_parse(struct forms *forms, char *line, struct line_values *values,
			   struct error *error)
{
	struct findings findings = { .values = values, .error = error };
	enum line_kind kind;

	*values = (struct line_values){ 0 };
	line = text_trim(line);
	if (*line == '{' && line[1] != '\'') {
		kind = parse_json(&findings, strip_cell(line));
	} else {
		if (*line != '#')
			find_in_text(&findings, line);
		kind = conclude(&findings);
		if (kind == LINE_FOREIGN)
			kind = parse_cell(forms, strip_cell(line), values, error);
	}
	forms->has_values |= kind == LINE_VALUES;
	return kind;
}
