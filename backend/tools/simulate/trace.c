#include "tools/simulate/trace.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"
#include "tools/simulate/csv.h"

#define MAX_GIB 2
#define MAX_BYTES (MAX_GIB * KIB * MIB)
#define MAX_TOKENS 10000000
#define MAX_DAYS 31
#define MAX_TITLE_LINES 100
/* With times up to this, the difference of two still fits into 64 bits. */
#define LATEST_NS 4e18
#define READ_BYTES 32768
#define NAME_SIZE 64
#define DOS_END_OF_FILE '\x1a'
#define WANTED_HEADER "arrival_s,input_tokens,output_tokens"

enum trace_column {
	COLUMN_TIME,
	COLUMN_INPUT,
	COLUMN_OUTPUT,
	COLUMNS
};

static const struct {
	const char *name;
	const char *words[6]; /* its heading holds one of these; the surest is first */
} columns[COLUMNS] = {
	{ "arrival", { "arriv", "timestamp", "start", "time", "date" } },
	{ "input tokens", { "input", "context", "prompt", "prefill", "requesttok" } },
	{ "output tokens", { "output", "generated", "completion", "decode", "responsetok" } },
};

struct trace_reader {
	struct lines lines;
	struct trace *trace;
	struct error *error;
	bool has_failed, has_layout;
	bool is_utf16;
	char separator;
	size_t places[COLUMNS]; /* the index of the cell that holds each column */
	size_t width;		/* the most cells that a row may have */
	int64_t time_scale;
	size_t doubtful_line; /* a skipped line that may have been a header that we do not know */
};

/* Copies only the letters of @heading, in lower case. */
static void simplify_heading(const char *heading, char name[NAME_SIZE])
{
	size_t length = 0;

	for (; *heading && length + 1 < NAME_SIZE; heading++)
		if (isalpha((unsigned char)*heading))
			name[length++] = (char)tolower((unsigned char)*heading);
	name[length] = '\0';
}

/* With @says_tokens, the heading of a token column must also mention tokens or a length. */
static bool heading_matches(const char *heading, enum trace_column column, const char *word,
			    bool says_tokens)
{
	char name[NAME_SIZE];

	simplify_heading(heading, name);
	if (column == COLUMN_TIME)
		return strstr(name, word) && !strstr(name, "token") && !strstr(name, "inter");
	return strstr(name, word) && (!says_tokens || strstr(name, "tok") || strstr(name, "len"));
}

static bool find_column(const struct csv_cells *cells, enum trace_column column, size_t *place)
{
	for (int says_tokens = 1; says_tokens >= 0; says_tokens--)
		for (const char *const *word = columns[column].words; *word; word++)
			for (*place = 0; *place < cells->count; (*place)++)
				if (heading_matches(cells->items[*place], column, *word,
						    says_tokens))
					return true;
	return false;
}

/* Returns the unit that ends the heading, as in "arrival_ms" or "Time (ms)", or else seconds. */
static int64_t find_time_scale(char *heading)
{
	heading[strcspn(heading, ")]")] = '\0';
	char *unit = heading + strlen(heading);

	while (unit > heading && !strchr("_-( [", unit[-1]))
		unit--;
	return units_time_scale(unit) ? units_time_scale(unit) : NS_PER_S;
}

/* Returns whether @cells is a header, and if so notes where its columns are. */
static bool parse_header(struct trace_reader *reader, const struct csv_cells *cells)
{
	size_t places[COLUMNS];

	for (enum trace_column column = 0; column < COLUMNS; column++)
		if (!find_column(cells, column, &places[column]))
			return false;
	if (places[0] == places[1] || places[1] == places[2] || places[0] == places[2])
		return false;
	memcpy(reader->places, places, sizeof(places));
	reader->width = cells->count;
	reader->time_scale = find_time_scale(cells->items[places[COLUMN_TIME]]);
	return true;
}

static bool refuse_cell(struct trace_reader *reader, enum trace_column column, const char *text,
			enum cell_result result)
{
	const char *name = columns[column].name;

	if (result == CELL_AMBIGUOUS)
		return error_set(reader->error, STATUS_FAILED,
				 "%s '%.40s' can be read in two ways; write it without grouping, "
				 "and with a decimal point only before a fraction",
				 name, text);
	if (column == COLUMN_TIME)
		return error_set(reader->error, STATUS_FAILED,
				 "%s '%.40s' is no time; give seconds, or a date and time such as "
				 "2023-11-16 18:15:46.68",
				 name, text);
	return error_set(reader->error, STATUS_FAILED,
			 "%s '%.40s' is no count; give a whole number from 0 to %d", name, text,
			 MAX_TOKENS);
}

static bool read_time(struct trace_reader *reader, const char *text, int64_t *time_ns)
{
	double value;
	enum cell_result result = csv_read_real(text, reader->separator != ',', &value);

	if (result != CELL_GOOD)
		return csv_read_timestamp(text, time_ns) ||
		       refuse_cell(reader, COLUMN_TIME, text, result);
	value *= (double)reader->time_scale;
	if (fabs(value) > LATEST_NS)
		return error_set(reader->error, STATUS_FAILED,
				 "arrival '%.40s' is too large; if it is not in seconds, name the "
				 "column arrival_ms, arrival_us or arrival_ns",
				 text);
	*time_ns = llround(value);
	return true;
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
	return reader->places[column] < cells->count ? cells->items[reader->places[column]] : "";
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

static bool refuse_layout(struct trace_reader *reader)
{
	return error_set(reader->error, STATUS_FAILED,
			 "no header names the arrival time and the input and output tokens; start "
			 "the CSV file with " WANTED_HEADER);
}

/*
 * Handles a line while the columns are still unknown. It may be the header, a title to skip, or the
 * first row of a file without a header, whose three columns are in the usual order.
 */
static bool parse_before_layout(struct trace_reader *reader, const struct csv_cells *cells)
{
	double number;

	reader->has_layout = parse_header(reader, cells);
	if (reader->has_layout)
		return true;
	if (cells->count < COLUMNS || csv_read_count(cells->items[1], &number) == CELL_BAD ||
	    csv_read_count(cells->items[2], &number) == CELL_BAD) {
		if (cells->count >= COLUMNS && reader->separator != ' ')
			reader->doubtful_line = reader->lines.number;
		return reader->lines.number < MAX_TITLE_LINES || refuse_layout(reader);
	}
	if (cells->count > COLUMNS || reader->doubtful_line)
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

	if (!reader->has_layout)
		reader->separator = csv_find_separator(line);
	csv_split(line + (is_comment ? strspn(line, "# \t") : 0), reader->separator, &cells);
	if (is_comment && !reader->has_layout && reader->separator != ' ')
		reader->has_layout = parse_header(reader, &cells);
	if (is_comment || !cells.count)
		return true;
	if (!reader->has_layout)
		return parse_before_layout(reader, &cells);
	/* Files that were joined repeat their header. */
	return parse_row(reader, &cells) || parse_header(reader, &cells);
}

static void handle_line(void *context, char *line, size_t length)
{
	struct trace_reader *reader = context;

	if (reader->has_failed)
		return;
	if (!line)
		error_set(reader->error, STATUS_FAILED, "it is longer than the limit of %zu KiB",
			  LIMIT_LINE_BYTES / KIB);
	else if (strlen(line) < length)
		error_set(reader->error, STATUS_FAILED, "it is not text; save the trace as CSV");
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
static bool sort_arrivals(struct trace *trace, struct error *error)
{
	array_sort(trace->arrivals, trace->count, sizeof(*trace->arrivals), compare_arrivals);
	struct arrival first = trace->arrivals[0], last = trace->arrivals[trace->count - 1];

	if (last.time_ns - NS_PER_S * 3600 * 24 * MAX_DAYS > first.time_ns)
		return error_set(error, STATUS_FAILED,
				 "lines %u and %u are more than the limit of %d days apart; if the "
				 "times are not in seconds, name the column arrival_ms",
				 first.line, last.line, MAX_DAYS);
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
		.places = { COLUMN_TIME, COLUMN_INPUT, COLUMN_OUTPUT },
		.width = COLUMNS,
		.time_scale = NS_PER_S,
	};

	*trace = (struct trace){ 0 };
	bool is_read = read_rows(&reader, fd) && sort_arrivals(trace, error);

	lines_discard(&reader.lines);
	if (!is_read) {
		free(trace->arrivals);
		*trace = (struct trace){ 0 };
	}
	return is_read;
}
