/* The GPUs, with the selected one's slots, runlist and history; and those of one GPU alone. */
#include <stdlib.h>

#include "panels/hardware.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

#define USEFUL_GPUS 4
#define USEFUL_TENANTS 3
#define ROOMY_GPUS 17

struct hardware_view_state {
	struct list gpus;
	const struct gpu_row *shown; /* NULL if none is selected, or it has gone */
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

static void update_all(const struct console *console, void *context)
{
	struct hardware_view_state *state = context;
	struct list *list = &state->gpus;

	list_clear(list);
	for_each(row, console->rows.gpus, console->rows.gpu_count)
		(row->is_partition ? list_add_child
				   : list_add)(list, row, (struct list_id){ row->gpu.index, 0 });
	list_arrange(list);
	/* No key acts on a GPU, so the selection may slip when its own has gone. */
	if (!list_selected(list))
		list_select(list, list->cursor);
	state->shown = list_selected(list) ? list_selected(list)->item : NULL;
	gpu_users_fill(&state->users, &console->rows, state->shown);
}

static void update_one(const struct console *console, void *context)
{
	struct hardware_view_state *state = context;

	state->shown = NULL;
	for_each(row, console->rows.gpus, console->rows.gpu_count)
		if (!row->partitions && row->gpu.index == console->inspected_gpu)
			state->shown = row;
	gpu_users_fill(&state->users, &console->rows, state->shown);
}

static struct list *get_gpus(void *state)
{
	return &((struct hardware_view_state *)state)->gpus;
}

static struct list *get_tenants(void *state)
{
	return &((struct hardware_view_state *)state)->users.list;
}

static void enter_gpu(struct console *console, void *state)
{
	const struct list_row *row = list_selected(get_gpus(state));

	if (row->is_group) {
		list_set_unfolded(get_gpus(state), !row->is_unfolded);
		return;
	}
	console->inspected_gpu = ((const struct gpu_row *)row->item)->gpu.index;
	console_open_view(console, VIEW_GPU);
}

static const char *enter_gpu_label(void *state)
{
	const struct list_row *row = list_selected(get_gpus(state));

	if (row && row->is_group)
		return row->is_unfolded ? "Fold" : "Partitions";
	return row ? "Runlist" : NULL;
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	const struct list_row *row = list_selected(get_tenants(state));

	(void)console;
	return row ? ((const struct gpu_user *)row->item)->row : NULL;
}

static void enter_tenant(struct console *console, void *state)
{
	console->inspected = get_target_process(console, state)->process->id;
	console_open_view(console, VIEW_PROCESS);
}

static const char *enter_tenant_label(void *state)
{
	return get_target_process(NULL, state) ? "Queues" : NULL;
}

static const struct hardware_view_state *state_of(const struct console *console)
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

static const char *why_no_slots(const struct console *console)
{
	if (console->backend.player && !snapshot_source(console->snapshot, "hqds"))
		return "A recording has them only while they were on screen.";
	return format_source_reason(console->snapshot, "hqds");
}

static struct height_request measure_slots(const struct console *console, int width)
{
	return slots_measure(state_of(console)->shown, why_no_slots(console), width);
}

static void draw_slots(struct console *console, struct canvas *canvas, struct rect area)
{
	slots_draw(console->snapshot, state_of(console)->shown, &state_of(console)->users,
		   why_no_slots(console), canvas, area);
}

static struct height_request measure_runlist(const struct console *console, int width)
{
	struct height_request request =
		panels_measure_list(&state_of(console)->users.list, USEFUL_TENANTS);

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
	const struct gpu_row *shown = state_of(console)->shown;
	struct list *list = get_tenants(console_view_state(console));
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
	return sensors_measure(state_of(console)->shown, width);
}

static void draw_sensors(struct console *console, struct canvas *canvas, struct rect area)
{
	sensors_draw(&console->history, state_of(console)->shown, canvas, area);
}

static const struct panel list_panel = { measure_gpus, draw_gpus, .priority = 4 };
static const struct panel slots_panel = { measure_slots, draw_slots, .priority = 6 };
static const struct panel runlist_panel = { measure_runlist, draw_runlist, .priority = 5 };
static const struct panel sensors_panel = { measure_sensors, draw_sensors, .priority = 3,
					    .fills = true };

static const struct panel *const all_panels[] = {
	&header_panel,	&list_panel,	   &slots_panel,   &runlist_panel,
	&sensors_panel, &last_event_panel, &key_bar_panel, NULL,
};

static const struct panel *const one_panels[] = {
	&header_panel,	   &slots_panel,   &runlist_panel, &sensors_panel,
	&last_event_panel, &key_bar_panel, NULL,
};

const struct view hardware_view = {
	.name = "Hardware",
	.panels = all_panels,
	.is_on_tab = true,
	.updates_at_each_draw = true,
	.details = DETAIL_HQDS,
	.create = create_hardware_state,
	.destroy = destroy_hardware_state,
	.update = update_all,
	.list = get_gpus,
	.enter = enter_gpu,
	.enter_label = enter_gpu_label,
};

const struct view gpu_view = {
	.name = "GPU",
	.panels = one_panels,
	.details = DETAIL_HQDS,
	.create = create_hardware_state,
	.destroy = destroy_hardware_state,
	.update = update_one,
	.list = get_tenants,
	.target = get_target_process,
	.enter = enter_tenant,
	.enter_label = enter_tenant_label,
};
