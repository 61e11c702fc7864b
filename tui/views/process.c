/*
 * The Process view, which Enter opens on a process: who it is, its queues and kernels, the selected
 * queue's MQD, and its RDMA queue pairs. Tab moves between the two lists. views/views.h declares
 * the view, and the table in views/views.c lists it.
 */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/queue_rows.h"

struct process_view_state {
	struct queue_rows queues;
	struct list qps;
	bool is_on_qps; /* the keys move in the list of QPs, not of queues */
};

static void *create_process_state(void)
{
	struct process_view_state *state = memory_alloc(1, sizeof(*state));

	state->queues.list.table = &queue_columns;
	state->qps.table = &qp_columns;
	return state;
}

static void destroy_process_state(void *context)
{
	struct process_view_state *state = context;

	queue_rows_release(&state->queues);
	list_release(&state->qps);
	free(state);
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	(void)state;
	return rows_find(&console->rows, console->inspected);
}

/* QP numbers are unique only within a device, so a row's id also counts the devices. */
static void add_qps(struct process_view_state *state, const struct rdma *rdma, pid_t pid)
{
	size_t count;
	const struct qp *qps = rdma_qps_of(rdma, pid, &count);
	int64_t device = 0;

	for_each(qp, qps, count) {
		device += qp > qps && !text_equal(qp->device, qp[-1].device);
		list_add(&state->qps, qp, (struct list_id){ .major = device, .minor = qp->lqpn });
	}
}

static void update_process_view(const struct console *console, void *context)
{
	struct process_view_state *state = context;
	const struct process_row *row = get_target_process(console, state);

	queue_rows_fill(&state->queues, console_queue_context(console), row ? row->process : NULL,
			row != NULL);
	list_clear(&state->qps);
	if (row)
		add_qps(state, &console->snapshot->rdma, row->process->id.pid);
	list_arrange(&state->qps);
	state->is_on_qps &= state->qps.all_count > 0;
}

static struct list *get_list(void *context)
{
	struct process_view_state *state = context;

	return state->is_on_qps ? &state->qps : &state->queues.list;
}

static void switch_list(void *context)
{
	struct process_view_state *state = context;

	state->is_on_qps = !state->is_on_qps && state->qps.all_count;
}

static void open_selected_row(struct console *console, void *state)
{
	console_inspect_queue(console,
			      queue_rows_selected(&((struct process_view_state *)state)->queues));
}

static const char *get_enter_label(void *context)
{
	const struct process_view_state *state = context;

	return !state->is_on_qps && queue_rows_selected(&state->queues) ? "MQD" : NULL;
}

static struct height_request measure_queues(const struct console *console, int width)
{
	const struct process_view_state *state = console_view_state(console);

	(void)width;
	return panels_measure_list(&state->queues.list, 7);
}

static void draw_queues(struct console *console, struct canvas *canvas, struct rect area)
{
	struct process_view_state *state = console_view_state(console);

	list_draw(&state->queues.list, canvas, area, !state->is_on_qps, "No queues are known.");
}

static const struct queue *get_selected_queue(const struct console *console)
{
	const struct process_view_state *state = console_view_state(console);
	const struct queue_row *row = queue_rows_selected(&state->queues);

	return row ? row->queue : NULL;
}

static struct height_request measure_mqd(const struct console *console, int width)
{
	return mqd_measure(get_selected_queue(console), width);
}

static void draw_mqd(struct console *console, struct canvas *canvas, struct rect area)
{
	mqd_draw(console->snapshot, get_selected_queue(console), canvas, area);
}

static struct height_request measure_qps(const struct console *console, int width)
{
	const struct process_view_state *state = console_view_state(console);

	(void)width;
	return panels_measure_list(&state->qps, 4);
}

static void draw_qps(struct console *console, struct canvas *canvas, struct rect area)
{
	struct process_view_state *state = console_view_state(console);

	list_draw(&state->qps, canvas, area, state->is_on_qps,
		  console->rows.knows_qps ? "No RDMA queue pairs."
					  : "Its RDMA queue pairs are unknown; i says why.");
}

static const struct panel queues_panel = { .measure = measure_queues,
					   .draw = draw_queues,
					   .priority = 7 };
static const struct panel mqd_panel = { .measure = measure_mqd, .draw = draw_mqd, .priority = 4 };
static const struct panel qps_panel = {
	.measure = measure_qps, .draw = draw_qps, .priority = 3, .fills = true
};

static const struct panel *const panels[] = {
	&header_panel, &process_summary_panel, &queues_panel,  &kernels_panel, &mqd_panel,
	&qps_panel,    &events_panel,	       &key_bar_panel, NULL,
};

const struct view process_view = {
	.name = "Process",
	.panels = panels,
	.details = DETAIL_MQDS | DETAIL_KERNELS,
	.create = create_process_state,
	.destroy = destroy_process_state,
	.update = update_process_view,
	.list = get_list,
	.switch_list = switch_list,
	.target = get_target_process,
	.enter = open_selected_row,
	.enter_label = get_enter_label,
};
