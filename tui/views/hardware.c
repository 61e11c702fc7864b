/*
 * Two views that share their state and panels. The Hardware view lists the GPUs, and shows the
 * selected one's hardware queue slots, runlist and sensors. Enter opens the GPU view, which shows
 * the same for one GPU, and in which the keys move through the runlist. views/views.h declares both
 * views, and the table in views/views.c lists them.
 */
#include <stdlib.h>

#include "panels/hardware.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

#define USEFUL_GPUS 4
#define USEFUL_USERS 3
#define ROOMY_GPUS 17

struct hardware_view_state {
	struct list gpus;
	const struct gpu_row *shown; /* the GPU in the lower panels, or NULL if there is none */
	struct gpu_users users;
};

static void *create_hardware_state(void)
{
	struct hardware_view_state *state = memory_alloc(1, sizeof(*state));

	state->gpus.table = &hardware_columns;
	state->users.list.table = &gpu_user_columns;
	return state;
}

static void destroy_hardware_state(void *context)
{
	struct hardware_view_state *state = context;

	list_release(&state->gpus);
	gpu_users_release(&state->users);
	free(state);
}

static void update_hardware_view(const struct console *console, void *context)
{
	struct hardware_view_state *state = context;
	struct list *list = &state->gpus;

	list_clear(list);
	for_each(row, console->rows.gpus, console->rows.gpu_count)
		(row->is_partition ? list_add_child : list_add)(
			list, row, (struct list_id){ .major = row->gpu.index, .minor = 0 });
	list_arrange(list);
	/* No key acts on a GPU, so it is safe to select another when the selected one has gone. */
	if (!list_selected(list))
		list_select(list, list->cursor);
	state->shown = list_selected(list) ? list_selected(list)->item : NULL;
	gpu_users_fill(&state->users, &console->rows, state->shown);
}

static void update_gpu_view(const struct console *console, void *context)
{
	struct hardware_view_state *state = context;

	state->shown = NULL;
	for_each(row, console->rows.gpus, console->rows.gpu_count)
		if (!row->partitions && row->gpu.index == console->inspected_gpu)
			state->shown = row;
	gpu_users_fill(&state->users, &console->rows, state->shown);
}

static struct list *get_gpu_list(void *state)
{
	return &((struct hardware_view_state *)state)->gpus;
}

static struct list *get_user_list(void *state)
{
	return &((struct hardware_view_state *)state)->users.list;
}

static void open_selected_gpu(struct console *console, void *state)
{
	const struct list_row *row = list_selected(get_gpu_list(state));

	if (row->is_group) {
		list_set_unfolded(get_gpu_list(state), !row->is_unfolded);
		return;
	}
	console->inspected_gpu = ((const struct gpu_row *)row->item)->gpu.index;
	console_open_view(console, VIEW_GPU);
}

static const char *get_gpu_enter_label(void *state)
{
	const struct list_row *row = list_selected(get_gpu_list(state));

	if (row && row->is_group)
		return row->is_unfolded ? "Fold" : "Partitions";
	return row ? "Runlist" : NULL;
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	const struct list_row *row = list_selected(get_user_list(state));

	(void)console;
	return row ? ((const struct gpu_user *)row->item)->row : NULL;
}

static void open_selected_user(struct console *console, void *state)
{
	console->inspected = get_target_process(console, state)->process->id;
	console_open_view(console, VIEW_PROCESS);
}

static const char *get_user_enter_label(void *state)
{
	return get_target_process(NULL, state) ? "Queues" : NULL;
}

static const struct hardware_view_state *get_view_state(const struct console *console)
{
	return console_view_state(console);
}

static struct height_request measure_gpus(const struct console *console, int width)
{
	struct height_request request = panels_measure_list(console_list(console), USEFUL_GPUS);

	(void)width;
	request.rows[TIER_WHOLE] = MIN(request.rows[TIER_WHOLE], ROOMY_GPUS);
	return request;
}

static void draw_gpus(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true, "No GPUs were found; i says why.");
}

static const char *format_no_slots_reason(const struct console *console)
{
	if (console->backend.player && !snapshot_source(console->snapshot, "hqds"))
		return "A recording has them only while they were on screen.";
	return format_source_reason(console->snapshot, "hqds");
}

static struct height_request measure_slots(const struct console *console, int width)
{
	return slots_measure(get_view_state(console)->shown, format_no_slots_reason(console),
			     width);
}

static void draw_slots(struct console *console, struct canvas *canvas, struct rect area)
{
	slots_draw(console->snapshot, get_view_state(console)->shown,
		   &get_view_state(console)->users, format_no_slots_reason(console), canvas, area);
}

/* The panel needs one row more than its list, for the title. */
static struct height_request measure_runlist(const struct console *console, int width)
{
	struct height_request request =
		panels_measure_list(&get_view_state(console)->users.list, USEFUL_USERS);

	(void)width;
	for_each(rows, request.rows, TIER_COUNT)
		++*rows;
	return request;
}

static const char *format_runlist(const struct snapshot *snapshot, const struct gpu_row *gpus)
{
	if (gpus->gpu.scheduler == SCHEDULER_MES)
		return "none: MES takes queues one by one";
	if (gpus->gpu.scheduler == SCHEDULER_NONE)
		return "none: the hardware scheduler is off";
	if (!gpus->gpu.has_runlist.known)
		return format_source_reason(snapshot, "rls");
	if (gpus->partitions)
		return "one for each partition";
	return gpus->gpu.has_runlist.value ? "in the scheduler's order"
					   : "none: no queue is runnable";
}

static void draw_runlist(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct gpu_row *shown = get_view_state(console)->shown;
	struct list *list = get_user_list(console_view_state(console));
	struct pen pen = pen_at(canvas, area, 0);

	if (!shown) {
		if (console->view_depth)
			pen_format(&pen, STYLE_WARNING, " GPU %d has gone.",
				   console->inspected_gpu);
		return;
	}
	pen_text(&pen, STYLE_TITLE, " Runlist  ");
	pen_text(&pen, STYLE_FAINT, format_runlist(console->snapshot, shown));
	pen_rule(&pen);
	list_draw(list, canvas, canvas_inset(area, 0, 1), list == console_list(console),
		  shown->gpu.compute_queues.known ? "No process has queues here."
						  : "Its queues are unknown; i says why.");
}

static struct height_request measure_sensors(const struct console *console, int width)
{
	return sensors_measure(get_view_state(console)->shown, width);
}

static void draw_sensors(struct console *console, struct canvas *canvas, struct rect area)
{
	sensors_draw(&console->history, get_view_state(console)->shown, canvas, area);
}

static const struct panel list_panel = { .measure = measure_gpus,
					 .draw = draw_gpus,
					 .priority = 4 };
static const struct panel slots_panel = { .measure = measure_slots,
					  .draw = draw_slots,
					  .priority = 6 };
static const struct panel runlist_panel = { .measure = measure_runlist,
					    .draw = draw_runlist,
					    .priority = 5 };
static const struct panel sensors_panel = {
	.measure = measure_sensors, .draw = draw_sensors, .priority = 3, .fills = true
};

static const struct panel *const hardware_panels[] = {
	&header_panel,	&list_panel,	   &slots_panel,   &runlist_panel,
	&sensors_panel, &last_event_panel, &key_bar_panel, NULL,
};

static const struct panel *const gpu_panels[] = {
	&header_panel,	   &slots_panel,   &runlist_panel, &sensors_panel,
	&last_event_panel, &key_bar_panel, NULL,
};

const struct view hardware_view = {
	.name = "Hardware",
	.panels = hardware_panels,
	.is_on_tab = true,
	.updates_at_each_draw = true,
	.details = DETAIL_HQDS,
	.create = create_hardware_state,
	.destroy = destroy_hardware_state,
	.update = update_hardware_view,
	.list = get_gpu_list,
	.enter = open_selected_gpu,
	.enter_label = get_gpu_enter_label,
};

const struct view gpu_view = {
	.name = "GPU",
	.panels = gpu_panels,
	.details = DETAIL_HQDS,
	.create = create_hardware_state,
	.destroy = destroy_hardware_state,
	.update = update_gpu_view,
	.list = get_user_list,
	.target = get_target_process,
	.enter = open_selected_user,
	.enter_label = get_user_enter_label,
};
