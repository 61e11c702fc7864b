/*
 * Draws a list (widgets/list.h), and maps mouse clicks to its rows and columns. widgets/list.h
 * declares this file's functions.
 */
#include <string.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "widgets/list.h"
#include "widgets/pen.h"

/* The gutter is the leftmost cell of each row, which shows ">" or a tag's "*". */
#define GUTTER 1
#define TREE_CELLS 2

static int count_heading_rows(const struct list *list)
{
	return !list->is_text && list->area.height > 1;
}

int list_page_rows(const struct list *list)
{
	return MAX(list->area.height - count_heading_rows(list), 1);
}

static void scroll_to_cursor(struct list *list)
{
	int page = list_page_rows(list);

	if (list->is_selected)
		list->top = MAX(MIN(list->top, list->cursor), list->cursor - page + 1);
	list->top = MAX(MIN(list->top, (int)list->count - page), 0);
}

static const char *choose_tree_symbol(const struct list_row *row, const struct column *column,
				      const struct theme_symbols *symbols)
{
	if (!(column->flags & COLUMN_TREE))
		return NULL;
	if (row->is_group)
		return row->is_unfolded ? symbols->unfolded : symbols->folded;
	return row->is_child ? symbols->branch : NULL;
}

/* Columns only ever widen, so that they do not jump about as values change. */
static void measure_row(struct list *list, const struct list_row *row)
{
	struct column_field field;

	for (size_t i = 0; i < list->table->count; i++) {
		const struct column *column = &list->table->columns[i];

		column_get(column, row->item, &field);
		int width = canvas_text_width(field.text) +
			    (column->flags & COLUMN_TREE ? TREE_CELLS : 0);

		list->wanted[i] = MAX(list->wanted[i], width);
	}
}

/* Returns whether the position ("3/40") was drawn, which tells that there are more rows. */
static bool draw_heading(const struct list *list, struct pen pen)
{
	const struct theme_symbols *symbols = pen.canvas->symbols;

	pen_repeat(&pen, STYLE_HEADING, " ", GUTTER);
	for (size_t i = 0; i < list->table->count; i++) {
		const struct column *column = &list->table->columns[i];
		const char *arrow = list->descending ? symbols->descending : symbols->ascending;
		enum style style = column == list->sort ? STYLE_SORTED : STYLE_HEADING;

		if (!list->widths[i])
			continue;
		/* The arrow touches its own title, or it would read as part of the next one. */
		struct strbuf title =
			strbuf_format("%s%s", column->title, column == list->sort ? arrow : " ");

		pen_field(&pen, style, title.text, list->widths[i] + 1,
			  column->flags & COLUMN_RIGHT);
	}
	while (pen.x > list->area.x && canvas_cell(pen.canvas, pen.x - 1, pen.y)->glyph == L' ')
		pen.x--;
	bool has_count =
		(int)list->count > list_page_rows(list) &&
		pen_try_right(&pen, STYLE_HEADING, " %d/%zu", list->cursor + 1, list->count);

	pen_repeat(&pen, STYLE_HEADING, " ", pen_room(&pen));
	return has_count;
}

static void draw_row(const struct list *list, const struct list_row *row, struct pen pen,
		     bool is_selected)
{
	enum style base = is_selected	   ? STYLE_SELECTED
			  : row->is_tagged ? STYLE_TAGGED
					   : STYLE_PLAIN;
	struct column_field field;

	pen_repeat(&pen, base, row->is_tagged ? "*" : is_selected ? ">" : " ", GUTTER);
	for (size_t i = 0; i < list->table->count; i++) {
		const struct column *column = &list->table->columns[i];
		const char *symbol = choose_tree_symbol(row, column, pen.canvas->symbols);

		if (!list->widths[i])
			continue;
		int cells = list->widths[i] - (symbol ? TREE_CELLS : 0);

		column_get(column, row->item, &field);
		if (column->shorten && canvas_text_width(field.text) > cells)
			column->shorten(row->item, &field, cells);
		if (symbol)
			pen_field(&pen, base ? base : STYLE_ACCENT, symbol, TREE_CELLS, false);
		pen_field(&pen, base ? base : field.style, field.text, cells,
			  column->flags & COLUMN_RIGHT);
		pen_repeat(&pen, base, " ", 1);
	}
	pen_repeat(&pen, base, " ", pen_room(&pen));
}

/* Puts an arrow in the last row's gutter, for when the heading has no room for the position. */
static void mark_more_below(const struct list *list, struct pen pen, int index)
{
	if (index != list->cursor && !list->rows[index].is_tagged)
		pen_repeat(&pen, STYLE_FAINT, pen.canvas->symbols->descending, GUTTER);
}

void list_draw(struct list *list, struct canvas *canvas, struct rect area, bool has_focus,
	       const char *empty)
{
	list->area = area;
	scroll_to_cursor(list);
	struct rect body = canvas_inset(area, 0, count_heading_rows(list));
	int shown = MIN(body.height, (int)list->count - list->top);

	for (int i = 0; i < shown; i++)
		measure_row(list, &list->rows[list->top + i]);
	column_fit(list->table, list->sort, list->wanted, area.width - GUTTER, list->widths);
	bool lacks_count = count_heading_rows(list) && !draw_heading(list, pen_at(canvas, area, 0));

	for (int i = 0; i < shown; i++) {
		const struct list_row *row = &list->rows[list->top + i];

		draw_row(list, row, pen_at(canvas, body, i),
			 has_focus && row == list_selected(list));
	}
	if (lacks_count && list->top + shown < (int)list->count)
		mark_more_below(list, pen_at(canvas, body, shown - 1), list->top + shown - 1);
	if (!list->count)
		pen_paragraph(canvas, canvas_inset(body, GUTTER, 0), STYLE_FAINT,
			      list->all_count ? "Nothing matches the filter; Esc clears it."
					      : empty);
}

static const struct column *find_column_at(const struct list *list, int x)
{
	int end = list->area.x + GUTTER;

	for (size_t i = 0; i < list->table->count; i++) {
		end += list->widths[i] ? list->widths[i] + 1 : 0;
		if (list->widths[i] && x < end)
			return &list->table->columns[i];
	}
	return NULL;
}

void list_click(struct list *list, int x, int y)
{
	int row = y - list->area.y - count_heading_rows(list);

	if (y < list->area.y || row >= list_page_rows(list))
		return;
	if (row < 0 && find_column_at(list, x))
		list_sort_by(list, find_column_at(list, x));
	else if (row >= 0 && list->top + row < (int)list->count)
		list_select(list, list->top + row);
}
