/* Every key and column, from their tables. */
#include "console/columns.h"
#include "console/keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "views/page.h"

static void add_columns(struct page *page, const char *heading, const struct column_table *table)
{
	page_add_heading(page, heading);
	for_each(column, table->columns, table->count)
		page_add(page, STYLE_PLAIN, column->title, column->help);
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	struct page *page = page_begin(console_view_state(console), area.width);

	page_add_heading(page, "Keys (PgDn for more; the manual is 'man gputop-qos')");
	for_each(key, keys, key_count)
		page_add(page, STYLE_PLAIN, key->names, key->help);
	add_columns(page, "Processes (? is unknown, and - is none)", &process_columns);
	add_columns(page, "GPUs", &hardware_columns);
	add_columns(page, "Runlist", &tenant_columns);
	add_columns(page, "Queues", &all_queue_columns);
	add_columns(page, "MQD: a queue's saved descriptor, which can lag the hardware",
		    &mqd_columns);
	add_columns(page, "QPs", &qp_columns);
	add_columns(page, "RDMA ports", &port_columns);
	add_columns(page, "RDMA counters", &counter_columns);
	add_columns(page, "QPs by job and process", &owner_columns);
	add_columns(page, "Events", &event_columns);
	page_draw(page, canvas, area);
}

static const struct panel page_panel = { page_wish, draw, .priority = 7, .fills = true };
static const struct panel *const panels[] = { &header_panel, &page_panel, &key_bar_panel, NULL };

const struct view help_view = {
	.name = "Help",
	.panels = panels,
	.create = page_create,
	.destroy = page_destroy,
	.list = page_list,
};
