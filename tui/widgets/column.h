/* A column's getter feeds drawing, sorting, filtering and the plain table alike. */
#ifndef WIDGETS_COLUMN_H
#define WIDGETS_COLUMN_H

#include <stddef.h>

#include "qos/error.h"
#include "qos/optional.h"
#include "widgets/theme.h"

#define COLUMN_MAX 32
#define COLUMN_UNKNOWN "?"
#define COLUMN_NONE "-"

/* Starts out unknown. */
struct column_field {
	char text[512];
	enum style style;
	bool known;
	double order;	   /* sorts before the text does */
	const char *alias; /* more text for the filter to search */
};

enum column_flag {
	COLUMN_RIGHT = 1 << 0,	  /* aligned so */
	COLUMN_AMOUNT = 1 << 1,	  /* sorts largest first */
	COLUMN_ELASTIC = 1 << 2,  /* may be cut down to its width */
	COLUMN_SEARCHED = 1 << 3, /* by the filter */
	COLUMN_TREE = 1 << 4,	  /* shows what folds */
	COLUMN_SPARSE = 1 << 5,	  /* the first to go while it holds only - and ? */
};
#define COLUMN_NUMBER (COLUMN_RIGHT | COLUMN_AMOUNT)

struct column {
	const char *title;
	int width;    /* at least */
	int priority; /* on a narrow screen, the lowest goes first */
	unsigned flags;
	void (*get)(const void *item, struct column_field *field);
	const char *help;
};

struct column_table {
	const struct column *columns;
	size_t count;
};

void column_get(const struct column *column, const void *item, struct column_field *field);

/* For getters. Those that take an optional value or NULL leave the field unknown. */
PRINTF_LIKE(3) void column_set(struct column_field *field, double order, const char *format, ...);
void column_set_text(struct column_field *field, const char *text);
void column_set_none(struct column_field *field);
void column_set_int(struct column_field *field, struct opt_int value);
void column_set_hex(struct column_field *field, struct opt_int value);
void column_set_bytes(struct column_field *field, struct opt_int value);
void column_set_count(struct column_field *field, struct opt_real value);
void column_set_bool(struct column_field *field, struct opt_bool value);

/*
 * Shares @room among columns whose contents are @wanted cells wide, one cell apart. A column that
 * is dropped gets a width of 0. @favoured, which may be NULL, is dropped only before the main one.
 */
void column_fit(const struct column_table *table, const struct column *favoured, const int *wanted,
		int room, int *widths);

#endif
