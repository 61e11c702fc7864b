#include "latency/logs/line_formats.h"

#include <string.h>

#include "latency/logs/line_json.h"
#include "latency/logs/line_text.h"
#include "latency/store/value_parse.h"
#include "qos/clock.h"
#include "qos/text.h"

#define BLANKS " \t"
#define QUOTES "\"'"

size_t line_formats_strip_colors(char *line, size_t length)
{
	size_t kept = 0;

	if (!memchr(line, '\033', length))
		return length;
	for (size_t i = 0; i < length; i++) {
		if (line[i] == '\033' && line[i + 1] == '[') {
			size_t end = i + 2 + strspn(line + i + 2, "0123456789;:");

			/* grep and others follow each colour with a K, which clears the line. */
			if (line[end] == 'm' || line[end] == 'K') {
				i = end;
				continue;
			}
		}
		line[kept++] = line[i];
	}
	line[kept] = '\0';
	return kept;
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

/* Returns whether @line is shaped like a heading: "queue_s", "queue time (s)" or "p99". */
static bool looks_like_heading(const char *line, struct field_name name)
{
	const char *bracket = strpbrk(line, "([");

	if (strpbrk(line, ":=,;"))
		return false;
	/* "retrying (2 s)" is a message, which must not stop the numbers after it. */
	if (bracket)
		return name.unit_ns && value_unit_length(bracket + 1);
	return field_name_is_summary(line, strlen(line)) || (name.unit_ns && !strchr(line, ' '));
}

static bool parse_heading(struct line_formats *formats, const char *line)
{
	size_t length = strlen(line);
	struct field_name name = field_name_parse(line, length);

	if (name.rank) {
		formats->heading = name;
	} else if (name.is_only_unit && !formats->has_values) {
		formats->heading.unit_ns = name.unit_ns;
	} else {
		formats->has_foreign_heading |= looks_like_heading(line, name);
		return false;
	}
	formats->has_foreign_heading = false;
	return true;
}

static bool parse_number(const struct line_formats *formats, const char *cell,
			 struct log_line_values *values, struct error *error)
{
	const struct field_name *heading = &formats->heading;
	struct opt_real *value = &values->ms[heading->metric];

	if (formats->has_foreign_heading)
		return error_set(error, STATUS_FAILED,
				 "its heading names no latency; write one such as 'latency (s)', "
				 "or use --latency-regex");
	value->known = value_parse(cell, heading->unit_ns ? heading->unit_ns : NS_PER_MS,
				   &value->value, error);
	values->is_unit_assumed[heading->metric] = !heading->unit_ns && !value_has_unit(cell);
	return value->known;
}

static enum log_line_kind parse_cell(struct line_formats *formats, const char *cell,
				     struct log_line_values *values, struct error *error)
{
	if (value_starts_with_number(cell))
		return parse_number(formats, cell, values, error) ? LOG_LINE_VALUES
								  : LOG_LINE_INVALID;
	if (!*cell || parse_heading(formats, cell) || *cell == '#')
		return LOG_LINE_EMPTY;
	error_set(error, STATUS_FAILED,
		  "it has no latency such as 12.5 or 'latency: 12 ms'; use --latency-regex");
	return LOG_LINE_UNRELATED;
}

static enum log_line_kind parse_json(struct line_fields *fields, const char *line)
{
	error_set(fields->error, STATUS_FAILED,
		  "it has no key such as latency_ms, ttft_ms or tpot_s; use --latency-regex");
	return line_json_search(fields, line) ? line_fields_finish(fields) : LOG_LINE_INVALID;
}

static enum log_line_kind parse_text(struct line_formats *formats, struct line_fields *fields,
				     char *line)
{
	/* A spreadsheet puts quotes around a whole line, and these hide nothing. */
	if (*line == '"' && strchr(line + 1, '"') == line + strlen(line) - 1)
		line = strip_cell(line);
	if (*line != '#')
		line_text_search(fields, line);
	if (line_fields_have_value(fields))
		return line_fields_finish(fields);
	return parse_cell(formats, strip_cell(line), fields->values, fields->error);
}

enum log_line_kind line_formats_parse(struct line_formats *formats, char *line,
				      struct log_line_values *values, struct error *error)
{
	struct line_fields fields = { .values = values, .error = error };

	*values = (struct log_line_values){ 0 };
	line = text_trim_pasted(line);
	/* A Python dictionary, {'a': 1}, is not JSON, and is searched as text. */
	enum log_line_kind kind = *line == '{' && line[1] != '\''
					  ? parse_json(&fields, strip_cell(line))
					  : parse_text(formats, &fields, line);

	formats->has_values |= kind == LOG_LINE_VALUES;
	return kind;
}
