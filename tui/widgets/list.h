/*
 * The widget behind every list on screen. It scrolls, filters, sorts, folds groups, tags rows and
 * takes mouse clicks. The owner refills it from each snapshot. The selection follows an item's id
 * and not its position, so that a key never acts on a process that has moved under the cursor.
 *
 * list.c keeps the state, and list_draw.c draws it.
 */
#ifndef WIDGETS_LIST_H
#define WIDGETS_LIST_H

#include <stdint.h>

#include "widgets/canvas.h"
#include "widgets/column.h"

#define LIST_FILTER_BYTES 128
/* A filter such as "gpu:0-3,6" matches the rows that have one of those numbers as a GPU. */
#define LIST_GPU_FILTER "gpu:"

/* An id identifies an item across refills. A group may have the same id as one of its children. */
struct list_id {
	int64_t major, minor;
};

struct list_row {
	const void *item;
	struct list_id id;
	const void *top_item;	       /* the item of its group if it is a child, else its own */
	size_t position, top_position; /* the indices in list.all of this row and of top_item's */
	bool is_group, is_child, is_tagged, is_unfolded;
};

/* The list keeps one of these, across refills, for each row that is tagged or unfolded. */
struct list_row_state {
	struct list_id id;
	bool is_group, is_tagged, is_unfolded;
	bool is_present; /* set during a refill if the row is still there */
};

/* To set one up, zero it and set @table; @sort and @is_text are optional. */
struct list {
	const struct column_table *table;
	const struct column *sort; /* NULL keeps the order in which items were added */
	bool descending;
	bool is_text; /* it has no heading and no selection, and the arrow keys scroll it */
	char filter[LIST_FILTER_BYTES];

	struct list_row *all;  /* every row, in the order of adding */
	struct list_row *rows; /* the rows that are shown, in their order */
	size_t all_count, count;
	struct list_row_state *row_states;
	size_t row_state_count;
	struct list_row chosen; /* the row last selected; only its id and is_group stay valid */
	bool has_chosen;
	bool is_selected; /* false while the chosen row is missing */
	int cursor;	  /* the index in @rows of the selection */
	int top;	  /* the index in @rows of the first row on screen */

	/* list_draw() sets these, for paging and mouse clicks. */
	struct rect area;
	int wanted[COLUMN_MAX], widths[COLUMN_MAX];
};

void list_release(struct list *list);

/*
 * To refill a list, call list_clear(), add every item, and call list_arrange(), which filters,
 * sorts and finds the selection again. The items must stay valid until the next refill.
 */
void list_clear(struct list *list);
void list_add(struct list *list, const void *item, struct list_id id);
/* Adds a row under the one that list_add() added last, which thereby becomes a group. */
void list_add_child(struct list *list, const void *item, struct list_id id);
void list_arrange(struct list *list);

/*
 * Returns the selected row, or NULL if its item has gone. The selection never moves to another item
 * by itself.
 */
const struct list_row *list_selected(const struct list *list);
/* Counts the tagged rows among those that the filter and the folding leave shown. */
size_t list_tagged_count(const struct list *list);

/* Selects the row at @index, or the nearest one. */
void list_select(struct list *list, int index);
/* Moves the selection, or scrolls a text list, by @rows. A negative number goes up. */
void list_move(struct list *list, int rows);
/* Shows only the rows that have @filter in a searched column, ignoring case. */
void list_set_filter(struct list *list, const char *filter);
/* Sorts by @column. If the list is already sorted by it, the order is reversed. */
void list_sort_by(struct list *list, const struct column *column);
/* Folds or unfolds the group that is selected, or that holds the selected row. */
void list_set_unfolded(struct list *list, bool is_unfolded);
void list_toggle_tag(struct list *list);
void list_clear_tags(struct list *list);

/*
 * Draws the list in @area, or the text @empty if it has no rows. The selection is highlighted only
 * if @has_focus is set.
 */
void list_draw(struct list *list, struct canvas *canvas, struct rect area, bool has_focus,
	       const char *empty);
/* Returns how many rows fitted when the list was last drawn. */
int list_page_rows(const struct list *list);
/* Handles a click at a cell of the canvas: a row is selected, and a heading sorts by its column. */
void list_click(struct list *list, int x, int y);

#endif
