/*
 * The Processes view, which is the main screen. This file fills the list of jobs and their ranks,
 * which is the view's state, and stacks the panels from panels/ around it. views/views.h declares
 * the view, and the table in views/views.c lists it.
 */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/job_order.h"

static void *create_processes_state(void)
{
	struct list *list = memory_alloc(1, sizeof(*list));

	list->table = &process_columns;
	return list;
}

static void destroy_processes_state(void *list)
{
	list_release(list);
	free(list);
}

static struct list_id get_row_id(const struct process_row *row)
{
	return (struct list_id){ .major = row->process->id.pid,
				 .minor = row->process->id.start_time };
}

static void update_processes_view(const struct console *console, void *list)
{
	size_t count;
	const struct process_row **jobs = job_order_list(&console->rows, &count);

	list_clear(list);
	for_each(job, jobs, count) {
		list_add(list, *job, get_row_id(*job));
		for_each(rank, *job + 1, (*job)->ranks > 1 ? (*job)->ranks : 0)
			list_add_child(list, rank, get_row_id(rank));
	}
	free(jobs);
	list_arrange(list);
}

static struct list *get_list(void *list)
{
	return list;
}

static const struct process_row *get_target_process(const struct console *console, void *list)
{
	(void)console;
	return list_selected(list) ? list_selected(list)->item : NULL;
}

static void open_selected_row(struct console *console, void *list)
{
	const struct list_row *row = list_selected(list);

	if (row->is_group) {
		list_set_unfolded(list, !row->is_unfolded);
		return;
	}
	console->inspected = get_target_process(console, list)->process->id;
	console_open_view(console, VIEW_PROCESS);
}

static const char *get_enter_label(void *list)
{
	const struct list_row *row = list_selected(list);

	if (row && row->is_group)
		return row->is_unfolded ? "Fold" : "Ranks";
	return row ? "Queues" : NULL;
}

static const struct panel *const panels[] = {
	&header_panel,	 &gpus_panel,	 &processes_panel, &governor_panel,
	&verdicts_panel, &latency_panel, &rdma_panel,	   &waiting_peers_panel,
	&sources_panel,	 &events_panel,	 &key_bar_panel,   NULL,
};

const struct view processes_view = {
	.name = "Processes",
	.panels = panels,
	.is_on_tab = true,
	.has_tags = true,
	.create = create_processes_state,
	.destroy = destroy_processes_state,
	.update = update_processes_view,
	.list = get_list,
	.target = get_target_process,
	.enter = open_selected_row,
	.enter_label = get_enter_label,
};
