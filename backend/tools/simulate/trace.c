#include "tools/simulate/trace.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_span.h"
#include "base/lines.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/simulate/csv.h"
#include "tools/simulate/headings.h"

#define MAX_GIB 2
#define MAX_BYTES (MAX_GIB * KIB * MIB)
#define MAX_TOKENS 10000000
#define MAX_DAYS 31
#define MAX_TITLE_LINES 100
/* With times up to this, the difference of two still fits into 64 bits. */
#define LATEST_NS 4e18
#define READ_BYTES 32768
#define VALUE_SIZE 80
#define DOS_END_OF_FILE '\x1a'
#define WANTED_HEADER "arrival_s,input_tokens,output_tokens"
#define UNIT_HEADINGS "arrival_ms, arrival_us or arrival_ns"

struct trace_reader {
	struct lines lines;
	struct trace *trace;
	struct error *error;
	bool has_failed, has_layout;
	bool is_utf16, is_json;
	bool has_assumed_seconds;
	struct trace_layout layout;

	char separator;
	size_t width;	      /* the most cells that a row may have */
	size_t doubtful_line; /* a skipped line that may have been a header that we do not know */
	struct error near_header; /* what the last line that named only some columns lacked */
	size_t near_width;	  /* how many cells that line had */

	char keys[COLUMNS][HEADING_SIZE]; /* in JSON, those that the first line chose */
};

/* Notes where the columns are if @cells is a header. A doubtful one sets the reader's error. */
static enum headings_result parse_header(struct trace_reader *reader, const struct csv_cells *cells)
{
	struct error error;
	enum headings_result result = headings_find_layout(cells, false, &reader->layout, &error);

	if (result == HEADINGS_FOUND) {
		reader->has_layout = true;
		reader->width = cells->count;
	} else if (result == HEADINGS_DOUBTFUL) {
		*reader->error = error;
	} else if (result == HEADINGS_SOME && cells->count >= COLUMNS) {
		reader->near_header = error;
		reader->near_width = cells->count;
	}
	return result;
}

static bool refuse_cell(struct trace_reader *reader, enum trace_column column, const char *text,
			enum cell_result result)
{
	const char *name = headings_column_name(column);

	if (result == CELL_AMBIGUOUS)
		return error_set(reader->error, STATUS_FAILED,
				 "%s '%.40s' can be read in two ways; write it without grouping, "
				 "and with a decimal point only before a fraction",
				 name, text);
	if (column == COLUMN_TIME)
		return error_set(reader->error, STATUS_FAILED,
				 "%s '%.40s' is no time; give a number, or a date and time such as "
				 "2023-11-16 18:15:46.68",
				 name, text);
	return error_set(reader->error, STATUS_FAILED,
			 "%s '%.40s' is no count; give a whole number from 0 to %d", name, text,
			 MAX_TOKENS);
}

static bool scale_time(struct trace_reader *reader, const char *text, double value,
		       int64_t *time_ns)
{
	int64_t unit_ns = reader->layout.time_unit_ns;

	if (reader->layout.needs_time_unit)
		return error_set(reader->error, STATUS_FAILED,
				 "arrival '%.40s' has no unit, and such traces differ in theirs; "
				 "name it by its unit: arrival_s, " UNIT_HEADINGS,
				 text);
	reader->has_assumed_seconds |= !unit_ns;
	unit_ns = unit_ns ? unit_ns : NS_PER_S;
	if (fabs(value) * (double)unit_ns > LATEST_NS)
		return error_set(reader->error, STATUS_FAILED,
				 "arrival '%.40s' is too large; correct it, or name the column by "
				 "its true unit, such as " UNIT_HEADINGS,
				 text);
	/* A double is too coarse for the nanoseconds since 1970, so the whole part is kept apart.
	 */
	*time_ns = (int64_t)value * unit_ns + llround((value - trunc(value)) * (double)unit_ns);
	return true;
}

static bool read_time(struct trace_reader *reader, const char *text, int64_t *time_ns)
{
	double value;
	enum cell_result result = csv_read_real(text, reader->separator != ',', &value);

	if (result == CELL_GOOD)
		return scale_time(reader, text, value, time_ns);
	return csv_read_timestamp(text, time_ns) || refuse_cell(reader, COLUMN_TIME, text, result);
}

static bool read_tokens(struct trace_reader *reader, enum trace_column column, const char *text,
			uint32_t *tokens)
{
	double count;
	enum cell_result result = csv_read_count(text, &count);

	if (result != CELL_GOOD || count > MAX_TOKENS)
		return refuse_cell(reader, column, text, result);
	*tokens = (uint32_t)count;
	return true;
}

static const char *cell_of(const struct trace_reader *reader, const struct csv_cells *cells,
			   enum trace_column column)
{
	size_t place = reader->layout.places[column];

	return place < cells->count ? cells->items[place] : "";
}

static bool parse_row(struct trace_reader *reader, const struct csv_cells *cells)
{
	struct arrival row = { .line = (uint32_t)reader->lines.number };

	if (cells->count > reader->width)
		return error_set(reader->error, STATUS_FAILED,
				 "it has %zu cells, and not %zu; quote any that holds a '%c'",
				 cells->count, reader->width, reader->separator);
	if (!read_time(reader, cell_of(reader, cells, COLUMN_TIME), &row.time_ns) ||
	    !read_tokens(reader, COLUMN_INPUT, cell_of(reader, cells, COLUMN_INPUT),
			 &row.input_tokens) ||
	    !read_tokens(reader, COLUMN_OUTPUT, cell_of(reader, cells, COLUMN_OUTPUT),
			 &row.output_tokens))
		return false;
	*ARRAY_PUSH(reader->trace->arrivals, reader->trace->count) = row;
	return true;
}

static bool read_json_time(struct trace_reader *reader, struct json_span value, int64_t *time_ns)
{
	char text[VALUE_SIZE];
	double number;

	json_span_copy(value, text, sizeof(text));
	return json_span_read_real(value, &number) ? scale_time(reader, text, number, time_ns)
						   : read_time(reader, text, time_ns);
}

static bool read_json_tokens(struct trace_reader *reader, enum trace_column column,
			     struct json_span value, uint32_t *tokens)
{
	char text[VALUE_SIZE];
	double count;

	json_span_copy(value, text, sizeof(text));
	if (!json_span_read_real(value, &count))
		return read_tokens(reader, column, text, tokens);
	if (count < 0 || count > MAX_TOKENS || count != floor(count))
		return refuse_cell(reader, column, text, CELL_BAD);
	*tokens = (uint32_t)count;
	return true;
}

/* Chooses the three keys among those of the first line, as if they were a header. */
static bool choose_json_keys(struct trace_reader *reader, struct json_span object)
{
	char names[CSV_MAX_CELLS][HEADING_SIZE + 1];
	struct csv_cells keys = { .count = 0 };
	struct json_span key, value;

	for (; keys.count < CSV_MAX_CELLS && json_span_next_member(&object, &key, &value);
	     keys.count++) {
		keys.items[keys.count] = names[keys.count];
		json_span_copy(key, names[keys.count], sizeof(names[0]));
	}
	if (headings_find_layout(&keys, true, &reader->layout, reader->error) != HEADINGS_FOUND)
		return false;
	for (enum trace_column column = 0; column < COLUMNS; column++)
		memcpy(reader->keys[column], names[reader->layout.places[column]], HEADING_SIZE);
	reader->has_layout = reader->is_json = true;
	reader->separator = ',';
	return true;
}

static bool find_json_values(struct trace_reader *reader, struct json_span object,
			     struct json_span values[COLUMNS])
{
	size_t counts[COLUMNS] = { 0 };
	struct json_span key, value;
	char name[HEADING_SIZE + 1];

	while (object.kind == SPAN_OBJECT && json_span_next_member(&object, &key, &value)) {
		json_span_copy(key, name, sizeof(name));
		for (enum trace_column column = 0; column < COLUMNS; column++) {
			if (text_equal(name, reader->keys[column])) {
				values[column] = value;
				counts[column]++;
			}
		}
	}
	for (enum trace_column column = 0; column < COLUMNS; column++)
		if (counts[column] != 1)
			return error_set(
				reader->error, STATUS_FAILED,
				"it has the key '%s' %zu times; give it once in every line",
				reader->keys[column], counts[column]);
	return true;
}

static bool parse_json_line(struct trace_reader *reader, const char *line)
{
	struct arrival row = { .line = (uint32_t)reader->lines.number };
	struct json_span object, values[COLUMNS] = { 0 };
	struct error cause;

	if (!json_span_parse(line, strlen(line), &object, &cause))
		return error_set(reader->error, STATUS_FAILED,
				 "%s; give each request as one whole object on a line of its own",
				 cause.text);
	if ((!reader->is_json && !choose_json_keys(reader, object)) ||
	    !find_json_values(reader, object, values) ||
	    !read_json_time(reader, values[COLUMN_TIME], &row.time_ns) ||
	    !read_json_tokens(reader, COLUMN_INPUT, values[COLUMN_INPUT], &row.input_tokens) ||
	    !read_json_tokens(reader, COLUMN_OUTPUT, values[COLUMN_OUTPUT], &row.output_tokens))
		return false;
	*ARRAY_PUSH(reader->trace->arrivals, reader->trace->count) = row;
	return true;
}

/* Returns whether @line opens JSON with @bracket and then @first, and so is no title. */
static bool opens_json(const char *line, char bracket, char first)
{
	const char *start = text_skip_blanks(line);

	if (*start != bracket)
		return false;
	start = text_skip_blanks(start + 1);
	return !*start || *start == first;
}

static bool refuse_layout(struct trace_reader *reader)
{
	if (reader->near_width)
		return error_set(reader->error, STATUS_FAILED, "%s", reader->near_header.text);
	return error_set(reader->error, STATUS_FAILED,
			 "no header names the arrival time and the input and output tokens; head "
			 "those columns arrival_s (or " UNIT_HEADINGS "), input_tokens and "
			 "output_tokens");
}

/*
 * Handles a line while the columns are still unknown. It may be the header, a title to skip, or the
 * first row of a file without a header, whose three columns are in the usual order.
 */
static bool parse_before_layout(struct trace_reader *reader, const struct csv_cells *cells)
{
	enum headings_result header = parse_header(reader, cells);
	double number;

	if (header == HEADINGS_FOUND || header == HEADINGS_DOUBTFUL)
		return header == HEADINGS_FOUND;
	if (cells->count < COLUMNS || csv_read_count(cells->items[1], &number) == CELL_BAD ||
	    csv_read_count(cells->items[2], &number) == CELL_BAD) {
		if (cells->count >= COLUMNS && reader->separator != ' ')
			reader->doubtful_line = reader->lines.number;
		return reader->lines.number < MAX_TITLE_LINES || refuse_layout(reader);
	}
	if (cells->count > COLUMNS || reader->doubtful_line || reader->near_width == COLUMNS)
		return refuse_layout(reader);
	reader->has_layout = true;
	return parse_row(reader, cells);
}

/* A spreadsheet's "#N/A" or "#####" in a row's first cell starts no comment. */
static bool is_comment_line(const struct trace_reader *reader, const char *line)
{
	const char *start = text_skip_blanks(line);
	size_t length = strspn(start, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");

	if (start[0] != '#')
		return text_after(start, "```");
	return !reader->has_layout || length < strlen("#N/A") || start[length] != reader->separator;
}

static bool parse_line(struct trace_reader *reader, char *line)
{
	bool is_comment = is_comment_line(reader, line);
	struct csv_cells cells;

	if (reader->is_json)
		return is_comment || !*text_skip_blanks(line) || parse_json_line(reader, line);
	if (!reader->has_layout && opens_json(line, '{', '"'))
		return parse_json_line(reader, line);
	if (!reader->has_layout && opens_json(line, '[', '{'))
		return error_set(reader->error, STATUS_FAILED,
				 "it is a JSON array; give one object a line, as jq -c '.[]' does");
	if (!reader->has_layout)
		reader->separator = csv_find_separator(line);
	csv_split(line + (is_comment ? strspn(line, "# \t") : 0), reader->separator, &cells);
	if (is_comment && !reader->has_layout && reader->separator != ' ')
		return parse_header(reader, &cells) != HEADINGS_DOUBTFUL;
	if (is_comment || !cells.count)
		return true;
	if (!reader->has_layout)
		return parse_before_layout(reader, &cells);
	/* Files that were joined repeat their header. */
	return parse_row(reader, &cells) || parse_header(reader, &cells) == HEADINGS_FOUND;
}

static void handle_line(void *context, char *line, size_t length)
{
	struct trace_reader *reader = context;

	if (reader->has_failed)
		return;
	if (!line)
		error_set(reader->error, STATUS_FAILED,
			  "it is longer than the limit of %zu KiB; give one request a line, and "
			  "leave out long values such as prompts",
			  LIMIT_LINE_BYTES / KIB);
	else if (strlen(line) < length)
		error_set(reader->error, STATUS_FAILED,
			  "it is not text; unpack it, or save it as CSV");
	else if (parse_line(reader, line))
		return;
	reader->has_failed = true;
	error_prefix(reader->error, "line %zu", reader->lines.number);
}

/* Drops DOS's end-of-file mark, and reduces UTF-16 to its ASCII. Returns the new length. */
static size_t drop_filler_bytes(struct trace_reader *reader, char *bytes, size_t count)
{
	size_t length = 0;

	for (size_t i = 0; i < count; i++) {
		char byte = bytes[i];

		/* Without either of the two micro signs, microseconds would read as seconds. */
		if (reader->is_utf16 && (byte == '\xb5' || byte == '\xbc'))
			byte = 'u';
		if (byte != DOS_END_OF_FILE && !(reader->is_utf16 && (!byte || (byte & 0x80))))
			bytes[length++] = byte;
	}
	return length;
}

static bool refuse_size(struct error *error)
{
	return error_set(error, STATUS_FAILED,
			 "it is larger than the limit of %d GiB; keep a shorter window", MAX_GIB);
}

static bool read_rows(struct trace_reader *reader, int fd)
{
	char bytes[READ_BYTES];
	struct stat file;
	ssize_t got;

	if (fstat(fd, &file) == 0 && file.st_size > (off_t)MAX_BYTES)
		return refuse_size(reader->error);
	for (size_t total = 0; !reader->has_failed && (got = read(fd, bytes, sizeof(bytes)));) {
		if (got < 0)
			return error_set(reader->error, STATUS_FAILED, "%s", strerror(errno));
		if (!total)
			reader->is_utf16 = bytes[0] == '\xff' || bytes[0] == '\xfe';
		total += (size_t)got;
		if (total > MAX_BYTES)
			return refuse_size(reader->error);
		lines_feed(&reader->lines, bytes, drop_filler_bytes(reader, bytes, (size_t)got));
	}
	lines_finish(&reader->lines);
	if (reader->has_failed || reader->trace->count)
		return !reader->has_failed;
	if (!reader->has_layout && reader->lines.number)
		return refuse_layout(reader);
	return error_set(reader->error, STATUS_FAILED,
			 "it holds no requests; give one a line, as " WANTED_HEADER);
}

static int compare_arrivals(const void *one, const void *other)
{
	const struct arrival *first = one, *second = other;

	return first->time_ns != second->time_ns ? COMPARE(first->time_ns, second->time_ns)
						 : COMPARE(first->line, second->line);
}

/* Sorts the requests by time, and makes the first arrive at 0. It refuses too long a span. */
static bool sort_arrivals(struct trace *trace, bool has_assumed_seconds, struct error *error)
{
	array_sort(trace->arrivals, trace->count, sizeof(*trace->arrivals), compare_arrivals);
	struct arrival first = trace->arrivals[0], last = trace->arrivals[trace->count - 1];

	if (last.time_ns - NS_PER_S * 3600 * 24 * MAX_DAYS > first.time_ns)
		return error_set(error, STATUS_FAILED,
				 "lines %u and %u are more than the limit of %d days apart; keep a "
				 "shorter window%s",
				 first.line, last.line, MAX_DAYS,
				 has_assumed_seconds
					 ? ", or, only if the times are not seconds, name "
					   "the column by their unit: " UNIT_HEADINGS
					 : "");
	for_each(arrival, trace->arrivals, trace->count)
		arrival->time_ns -= first.time_ns;
	return true;
}

bool trace_read(int fd, struct trace *trace, struct error *error)
{
	struct trace_reader reader = {
		.lines = { .handle = handle_line,
			   .context = &reader,
			   .limit = LIMIT_LINE_BYTES,
			   .cr_ends_line = true },
		.trace = trace,
		.error = error,
		.layout.places = { COLUMN_TIME, COLUMN_INPUT, COLUMN_OUTPUT },
		.width = COLUMNS,
	};

	*trace = (struct trace){ 0 };
	bool is_read =
		read_rows(&reader, fd) && sort_arrivals(trace, reader.has_assumed_seconds, error);

	lines_discard(&reader.lines);
	if (!is_read) {
		free(trace->arrivals);
		*trace = (struct trace){ 0 };
	}
	return is_read;
}
