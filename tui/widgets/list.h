/* Every list on screen: scrolling, selection by identity, filter, sort, folding, tags and mouse. */
#ifndef WIDGETS_LIST_H
#define WIDGETS_LIST_H

#include <stdint.h>

#include "widgets/canvas.h"
#include "widgets/column.h"

#define LIST_FILTER_BYTES 128

/* Names an item across refreshes. A group may share its id with one of its children. */
struct list_id {
	int64_t major, minor;
};

struct list_row {
	const void *item;
	struct list_id id;
	const void *top_item; /* its group's, or its own */
	size_t position, top_position;
	bool is_group, is_child, is_tagged, is_unfolded;
};

/* What is remembered of a row that is not in its first state. */
struct list_row_state {
	struct list_id id;
	bool is_group, is_tagged, is_unfolded, is_present;
};

/* Zero it, and set the first members. */
struct list {
	const struct column_table *table;
	const struct column *sort; /* NULL for the order of adding */
	bool descending;
	bool is_text; /* no heading and no selection; the keys scroll */
	char filter[LIST_FILTER_BYTES];

	struct list_row *all, *rows; /* as added; as shown */
	size_t all_count, count;
	struct list_row_state *marks;
	size_t mark_count;
	struct list_row chosen; /* only its identity counts */
	bool has_chosen, is_selected;
	int cursor, top;

	/* From the last drawing. */
	struct rect area;
	int wanted[COLUMN_MAX], widths[COLUMN_MAX];
};

void list_release(struct list *list);

/* To refill it: list_clear(), add all items, list_arrange(). Items must last until the next. */
void list_clear(struct list *list);
void list_add(struct list *list, const void *item, struct list_id id);
/* Makes a group of the item that list_add() took last. */
void list_add_child(struct list *list, const void *item, struct list_id id);
void list_arrange(struct list *list);

/* NULL once the chosen item has gone: the selection never slips to another by itself. */
const struct list_row *list_selected(const struct list *list);
size_t list_tagged_count(const struct list *list);

void list_select(struct list *list, int index);
void list_move(struct list *list, int rows);
void list_set_filter(struct list *list, const char *filter);
/* The column that it is already sorted by turns the order round. */
void list_sort_by(struct list *list, const struct column *column);
void list_set_unfolded(struct list *list, bool is_unfolded);
void list_toggle_tag(struct list *list);
void list_clear_tags(struct list *list);

/* In list_draw.c. @empty is shown in place of no rows. */
void list_draw(struct list *list, struct canvas *canvas, struct rect area, bool has_focus,
	       const char *empty);
int list_page_rows(const struct list *list);
/* Selects a row, or sorts by a heading. */
void list_click(struct list *list, int x, int y);

#endif
