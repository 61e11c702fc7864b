/*
 * The definition of a table's column. Each column has a getter, which turns one item (a process,
 * say) into a field: text, a style and a sort key. Drawing, sorting, filtering and the plain text
 * output all call that getter, so they always agree. The columns themselves are in tables/.
 */
#ifndef WIDGETS_COLUMN_H
#define WIDGETS_COLUMN_H

#include <stddef.h>

#include "qos/error.h"
#include "qos/optional.h"
#include "widgets/theme.h"

/* A table has at most this many columns. */
#define COLUMN_MAX 32
#define COLUMN_UNKNOWN "?"
#define COLUMN_NONE "-"

/* A field is the value of one column for one item. It is unknown until a getter sets it. */
struct column_field {
	char text[512];
	enum style style;
	bool known;
	double order;	   /* the sort key; the text breaks ties */
	const char *alias; /* more text for the filter to search */
};

enum column_flag {
	COLUMN_RIGHT = 1 << 0,	  /* is aligned to the right */
	COLUMN_AMOUNT = 1 << 1,	  /* sorts largest first */
	COLUMN_ELASTIC = 1 << 2,  /* long text may be cut to the column's minimum width */
	COLUMN_SEARCHED = 1 << 3, /* the filter searches its text */
	COLUMN_TREE = 1 << 4,	  /* shows the symbol for a folded or unfolded group */
	COLUMN_SPARSE = 1 << 5,	  /* is dropped first while it holds only "-" and "?" */
	COLUMN_GPUS = 1 << 6,	  /* holds numbers such as "0-3,6", for a filter by GPU */
};
#define COLUMN_NUMBER (COLUMN_RIGHT | COLUMN_AMOUNT)

struct column {
	const char *title;
	int width;    /* the minimum, in cells */
	int priority; /* on a narrow screen, the lowest is dropped first */
	unsigned flags;
	void (*get)(const void *item, struct column_field *field);
	const char *help; /* is shown in the Help view */
	/* If this is set, it may replace the field's text when that is wider than @cells. */
	void (*shorten)(const void *item, struct column_field *field, int cells);
};

struct column_table {
	const struct column *columns;
	size_t count;
};

/* Fills @field with the column's value for @item. An unknown value is a faint "?". */
void column_get(const struct column *column, const void *item, struct column_field *field);

/*
 * Getters fill a field with these functions. Given NULL or an unknown value, they leave the field
 * as it was. column_set_none() writes "-", which means that there is no such value.
 */
PRINTF_LIKE(3) void column_set(struct column_field *field, double order, const char *format, ...);
void column_set_text(struct column_field *field, const char *text);
void column_set_none(struct column_field *field);
void column_set_int(struct column_field *field, struct opt_int value);
void column_set_hex(struct column_field *field, struct opt_int value);
void column_set_bytes(struct column_field *field, struct opt_int value);
void column_set_count(struct column_field *field, struct opt_real value);
void column_set_bool(struct column_field *field, struct opt_bool value);

/*
 * Divides @room cells among the columns, with one cell between neighbours. wanted[i] is the width
 * of column i's contents. widths[i] is set to what it gets, or to 0 if it is dropped. @favoured,
 * which may be NULL, is kept longer than all but the column of the highest priority.
 */
void column_fit(const struct column_table *table, const struct column *favoured, const int *wanted,
		int room, int *widths);

#endif
