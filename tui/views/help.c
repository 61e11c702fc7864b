/*
 * The Help view: three first tasks, and then every key and every column. Those are generated from
 * their tables, so they cannot fall out of date. views/views.h declares the view, and the table in
 * views/views.c lists it.
 */
#include "keys/keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "views/text_page.h"

static const struct {
	const char *name, *steps;
} first_tasks[] = {
	{ "Find the cause",
	  "Press 5 for the services, the worst first, and Enter for the jobs on that one's GPUs. "
	  "Enter on a job shows what it is running." },
	{ "Hold a job", "Select it and press s: its GPU work waits, and nothing is lost. You are "
			"told whether that helped. s, the time limit or quitting resumes it." },
	{ "Hand it over", "Mark the service online and the job offline with o, then press g. The "
			  "governor holds the job only while the service has work." },
};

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

	text_page_add_heading(page, "To begin with");
	for_each(task, &first_tasks[0], ARRAY_SIZE(first_tasks))
		text_page_add(page, STYLE_PLAIN, task->name, task->steps);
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
