/*
 * Splits a line of a CSV file into cells, and parses their values, for the simulator's trace
 * reader. It accepts the separators, decimal marks and dates that people and spreadsheets write,
 * and refuses a number that could be read in two ways.
 */
#ifndef TOOLS_SIMULATE_CSV_H
#define TOOLS_SIMULATE_CSV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any further cells of a line are ignored. */
#define CSV_MAX_CELLS 256

struct csv_cells {
	char *items[CSV_MAX_CELLS]; /* without quotes and outer blanks */
	size_t count;		    /* empty cells at the end do not count */
};

/* Returns the likeliest separator of @line: tab, semicolon, bar, comma, or else a space. */
char csv_find_separator(const char *line);
/* Splits @line in place. The cells point into it. */
void csv_split(char *line, char separator, struct csv_cells *cells);

enum cell_result {
	CELL_GOOD,
	CELL_BAD,
	CELL_AMBIGUOUS, /* a mark that may be decimal or may group thousands */
};

/* Parses a whole number that is not negative, such as "2500", "2,500" or "2.5E+03". */
enum cell_result csv_read_count(const char *text, double *count);
/* Parses any number. "1,234" is ambiguous, unless the file @has_decimal_commas. */
enum cell_result csv_read_real(const char *text, bool has_decimal_commas, double *value);
/* Parses a date such as "2023-11-16 18:15:46.68" into nanoseconds since 1970. */
bool csv_read_timestamp(const char *text, int64_t *time_ns);

#endif
