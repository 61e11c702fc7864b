/*
 * The Help view: a page of text that lists every key and every column. It is generated from their
 * tables, so it cannot fall out of date. views/views.h declares the view, and the table in
 * views/views.c lists it.
 */
#include "keys/keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "views/text_page.h"

static void add_columns(struct text_page *page, const char *heading,
			const struct column_table *table)
{
	text_page_add_heading(page, heading);
	for_each(column, table->columns, table->count)
		text_page_add(page, STYLE_PLAIN, column->title, column->help);
}

static void draw_help_view(struct console *console, struct canvas *canvas, struct rect area)
{
	struct text_page *page = text_page_begin(console_view_state(console), area.width);

	text_page_add_heading(page, "Keys (PgDn for more; the manual is 'man gputop-qos')");
	for_each(key, keys, key_binding_count)
		text_page_add(page, STYLE_PLAIN, key->names, key->help);
	for_each(group, column_groups, column_group_count)
		add_columns(page, group->heading, group->table);
	text_page_draw(page, canvas, area);
}

static const struct panel page_panel = {
	.measure = text_page_measure, .draw = draw_help_view, .priority = 7, .fills = true
};
static const struct panel *const panels[] = { &header_panel, &page_panel, &key_bar_panel, NULL };

const struct view help_view = {
	.name = "Help",
	.panels = panels,
	.create = text_page_create,
	.destroy = text_page_destroy,
	.list = text_page_list,
};
