#include "keys/gpu_filter_keys.h"

#include "keys/browse_keys.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "tables/columns.h"

void gpu_filter_prompt(struct console *console, struct input_event input)
{
	if (!gpu_filter_label(console))
		console_open_view(console, VIEW_PROCESSES);
	browse_filter(console, input);
	text_format(console->prompt.text, sizeof(console->prompt.text), LIST_GPU_FILTER);
}

const char *gpu_filter_label(const struct console *console)
{
	const struct list *list = console_list(console);

	if (list && !list->is_text)
		for_each(column, list->table->columns, list->table->count)
			if (column->flags & COLUMN_GPUS)
				return "GPU";
	return NULL;
}

/* Returns the service that is selected, or that the selected job belongs to, or NULL. */
static const struct service *find_selected_service(const struct console *console)
{
	const struct process_row *row = console_target(console);
	const struct list *list = console_list(console);

	if (list && list->table == &service_columns)
		return list_selected(list)
			       ? ((const struct service_row *)list_selected(list)->item)->service
			       : NULL;
	return row && row->process->service
		       ? snapshot_service(console->snapshot, row->process->service)
		       : NULL;
}

/* The cursor goes to the first job that is not online, so that s acts on a neighbour at once. */
static void select_first_neighbour(struct list *list)
{
	for_each(row, list->rows, list->count) {
		if (((const struct process_row *)row->item)->role != ROLE_ONLINE) {
			list_select(list, (int)(row - list->rows));
			return;
		}
	}
}

void gpu_filter_show_neighbours(struct console *console, struct input_event input)
{
	const struct service *service = find_selected_service(console);
	const struct process_row *row = console_target(console);
	struct column_field gpus = { 0 };

	(void)input;
	if (service && service->gpu_count)
		columns_set_service_gpus(&gpus, service);
	else if (row)
		columns_set_gpus(&gpus, row->gpus);
	if (!gpus.known) {
		console_add_event(console, EVENT_INFO,
				  "select a service or a job that has queues on a GPU first");
		return;
	}
	console_open_view(console, VIEW_PROCESSES);
	list_set_filter(console_list(console), strbuf_format(LIST_GPU_FILTER "%s", gpus.text).text);
	if (service)
		select_first_neighbour(console_list(console));
}

const char *gpu_filter_neighbours_label(const struct console *console)
{
	return console_target(console) && find_selected_service(console) ? "Beside" : NULL;
}
