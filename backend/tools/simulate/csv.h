/* The cells of a CSV line, and their values, as people and spreadsheets write them. */
#ifndef TOOLS_SIMULATE_CSV_H
#define TOOLS_SIMULATE_CSV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CSV_MAX_CELLS 256

struct csv_cells {
	char *items[CSV_MAX_CELLS]; /* without quotes and outer blanks */
	size_t count;		    /* up to the last that is not empty */
};

/* The likeliest separator of @line: tab, semicolon, bar, comma or else a blank. */
char csv_find_separator(const char *line);
/* Changes @line, into which the cells point. */
void csv_split(char *line, char separator, struct csv_cells *cells);

enum cell_result {
	CELL_GOOD,
	CELL_BAD,
	CELL_AMBIGUOUS, /* a mark that may be decimal or may group thousands */
};

enum cell_result csv_read_count(const char *text, double *count);
/* With @has_decimal_commas, "1,234" is not ambiguous. */
enum cell_result csv_read_real(const char *text, bool has_decimal_commas, double *value);
/* "2023-11-16 18:15:46.68", with or without T and a zone, as nanoseconds since 1970. */
bool csv_read_timestamp(const char *text, int64_t *time_ns);

#endif
