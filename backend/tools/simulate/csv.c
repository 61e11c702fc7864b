#include "tools/simulate/csv.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/timestamp.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NUMBER_SIZE 64
#define DIGITS "0123456789"
/* This is U+202F, with which French spreadsheets group thousands. */
#define NARROW_SPACE "\xe2\x80\xaf"
/* Dates from 1970, in any zone, to the end of 2200 are accepted. They fit into nanoseconds. */
#define EARLIEST_S (-24 * INT64_C(3600))
#define LATEST_S INT64_C(7289654400)

char csv_find_separator(const char *line)
{
	for (const char *separator = "\t;|,"; *separator; separator++) {
		bool is_quoted = false;
		int count = 0;

		for (const char *at = line; *at; at++) {
			is_quoted ^= *at == '"';
			count += !is_quoted && *at == *separator;
		}
		if (count >= 2)
			return *separator;
	}
	return ' ';
}

void csv_split(char *line, char separator, struct csv_cells *cells)
{
	cells->count = 0;
	for (size_t place = 0; line && place < CSV_MAX_CELLS; place++) {
		char *start = line + strspn(line, " "), *from = start, *to = start;
		bool is_quoted = false;

		for (; *from && (is_quoted || *from != separator); from++) {
			if (*from == '"')
				is_quoted = !is_quoted;
			else
				*to++ = *from;
		}
		line = *from ? from + 1 : NULL;
		*to = '\0';
		cells->items[place] = to - start < NUMBER_SIZE ? text_trim_pasted(start) : start;
		if (cells->items[place][0])
			cells->count = place + 1;
	}
}

/* Returns whether the mark at @at, which is within @text, could be one that groups thousands. */
static bool is_grouping(const char *text, const char *at)
{
	return at > text && isdigit((unsigned char)at[-1]) && strspn(at + 1, DIGITS) == 3 &&
	       !strpbrk(text, "eE") && text[0] != '0' && strspn(text, DIGITS) <= 3;
}

/*
 * Parses @text with @decimal, or NUL for none, as its decimal mark. Other marks must group digits.
 */
static bool read_number(const char *text, char decimal, double *value)
{
	char plain[NUMBER_SIZE];
	size_t length = 0;

	for (const char *at = text; *at; at++) {
		if (length + 1 == sizeof(plain) || *at == 'x' || *at == 'X')
			return false;
		if (text_after(at, NARROW_SPACE))
			at += strlen(NARROW_SPACE) - 1;
		else if (*at == decimal)
			plain[length++] = '.';
		else if (!strchr(",. '", *at))
			plain[length++] = *at;
		else if (!is_grouping(text, at))
			return false;
	}
	plain[length] = '\0';
	return text_to_real(plain, value);
}

static bool is_whole(const char *text, char decimal, double *count)
{
	return read_number(text, decimal, count) && *count >= 0 && *count == floor(*count);
}

enum cell_result csv_read_count(const char *text, double *count)
{
	double grouped = 0;
	bool is_grouped = is_whole(text, '\0', &grouped);

	/* "2,000" is two thousand wherever counts are written; "2.000" may be either. */
	if (is_whole(text, '.', count))
		return is_grouped && grouped != *count ? CELL_AMBIGUOUS : CELL_GOOD;
	*count = grouped;
	return is_grouped || is_whole(text, ',', count) ? CELL_GOOD : CELL_BAD;
}

enum cell_result csv_read_real(const char *text, bool has_decimal_commas, double *value)
{
	const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
	bool comma_is_last = comma && (!point || point < comma);

	if (comma && !point && !has_decimal_commas && is_grouping(text, comma))
		return CELL_AMBIGUOUS;
	return read_number(text, comma_is_last ? ',' : '.', value) ? CELL_GOOD : CELL_BAD;
}

bool csv_read_timestamp(const char *text, int64_t *time_ns)
{
	struct timespec time;

	if (!timestamp_parse(text, TIMESTAMP_LOOSE, &time) || time.tv_sec < EARLIEST_S ||
	    time.tv_sec >= LATEST_S)
		return false;
	*time_ns = time.tv_sec * NS_PER_S + time.tv_nsec;
	return true;
}
