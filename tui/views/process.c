/* One process: its queues, the selected queue's MQD, and its QPs. */
#include <stdlib.h>

#include "console/columns.h"
#include "console/words.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/monitor.h"
#include "qos/text.h"

struct state {
	struct list queues, qps;
	struct queue_row *rows;
	bool is_on_qps;
};

static void *create(void)
{
	struct state *state = memory_alloc(1, sizeof(*state));

	state->queues.table = &queue_columns;
	state->qps.table = &qp_columns;
	return state;
}

static void destroy(void *context)
{
	struct state *state = context;

	list_release(&state->queues);
	list_release(&state->qps);
	free(state->rows);
	free(state);
}

static const struct process_row *target(const struct console *console, void *state)
{
	(void)state;
	return rows_find(&console->rows, console->inspected);
}

static void add_queues(struct state *state, const struct snapshot *snapshot,
		       const struct process *process)
{
	state->rows = memory_resize(state->rows, process->queue_count, sizeof(*state->rows));
	for (size_t i = 0; i < process->queue_count; i++) {
		const struct queue *queue = &process->queues[i];
		struct list_id id = { queue->id.known,
				      queue->id.known ? queue->id.value : (int64_t)i };

		state->rows[i] = (struct queue_row){ queue, snapshot_gpu(snapshot, queue->gpu_id) };
		list_add(&state->queues, &state->rows[i], id);
	}
}

static void add_qps(struct state *state, const struct rdma *rdma, pid_t pid)
{
	size_t count;
	const struct qp *qps = rdma_qps_of(rdma, pid, &count);
	int64_t device = 0;

	for_each(qp, qps, count) {
		device += qp > qps && !text_equal(qp->device, qp[-1].device);
		list_add(&state->qps, qp, (struct list_id){ device, qp->lqpn });
	}
}

static void update(const struct console *console, void *context)
{
	struct state *state = context;
	const struct process_row *row = target(console, state);

	list_clear(&state->queues);
	list_clear(&state->qps);
	if (row) {
		add_queues(state, console->snapshot, row->process);
		add_qps(state, &console->snapshot->rdma, row->process->id.pid);
	}
	list_arrange(&state->queues);
	list_arrange(&state->qps);
	state->is_on_qps &= state->qps.all_count > 0;
}

static struct list *get_list(void *context)
{
	struct state *state = context;

	return state->is_on_qps ? &state->qps : &state->queues;
}

static void switch_list(void *context)
{
	struct state *state = context;

	state->is_on_qps = !state->is_on_qps && state->qps.all_count;
}

static struct layout_wish wish_queues(const struct console *console, int width)
{
	const struct state *state = console_view_state(console);

	(void)width;
	return panels_list_wish(&state->queues, 7);
}

static void draw_queues(struct console *console, struct canvas *canvas, struct rect area)
{
	struct state *state = console_view_state(console);

	list_draw(&state->queues, canvas, area, !state->is_on_qps, "No queues are known.");
}

static const struct queue *selected_queue(const struct console *console)
{
	const struct state *state = console_view_state(console);
	const struct list_row *row = list_selected(&state->queues);

	return row ? ((const struct queue_row *)row->item)->queue : NULL;
}

static struct layout_wish wish_mqd(const struct console *console, int width)
{
	return mqd_wish(selected_queue(console), width);
}

static void draw_mqd(struct console *console, struct canvas *canvas, struct rect area)
{
	mqd_draw(console->snapshot, selected_queue(console), canvas, area);
}

static struct layout_wish wish_qps(const struct console *console, int width)
{
	const struct state *state = console_view_state(console);

	(void)width;
	return panels_list_wish(&state->qps, 4);
}

static void draw_qps(struct console *console, struct canvas *canvas, struct rect area)
{
	struct state *state = console_view_state(console);

	list_draw(&state->qps, canvas, area, state->is_on_qps,
		  console->rows.knows_qps ? "No RDMA queue pairs."
					  : "Its RDMA queue pairs are unknown; i says why.");
}

static const struct panel queues_panel = { wish_queues, draw_queues, .priority = 7 };
static const struct panel mqd_panel = { wish_mqd, draw_mqd, .priority = 4 };
static const struct panel qps_panel = { wish_qps, draw_qps, .priority = 3, .fills = true };

static const struct panel *const panels[] = {
	&header_panel, &summary_panel, &queues_panel,  &mqd_panel,
	&qps_panel,    &events_panel,  &key_bar_panel, NULL,
};

const struct view process_view = {
	.name = "Process",
	.panels = panels,
	.details = DETAIL_MQDS,
	.create = create,
	.destroy = destroy,
	.update = update,
	.list = get_list,
	.switch_list = switch_list,
	.target = target,
};
