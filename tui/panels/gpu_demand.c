#include "panels/gpu_demand.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "tables/columns.h"

/* A lower demand would be shown as 0%. */
#define LEAST_PERCENT 0.5
#define PERCENT_CELLS ((int)sizeof(" 100%"))

struct card_user {
	const struct process *process;
	double demand_percent;
};

/* The processes are sorted by pid, so the last has the longest. */
int gpu_demand_entry_width(const struct rows *rows)
{
	const struct snapshot *snapshot = rows->snapshot;
	size_t count = snapshot->process_count;

	return (int)strbuf_format("%5d", count ? snapshot->processes[count - 1].id.pid : 0).length +
	       PERCENT_CELLS;
}

/* Returns the process's highest demand on any of the card's partitions. */
static struct opt_real find_demand(const struct process *process, const struct gpu_row *card)
{
	struct opt_real highest = known_real(0);
	size_t count;
	const struct gpu_row *members = gpu_rows_members(card, &count);

	for_each(member, members, count) {
		int64_t gpu_id = member->gpu.gpu_id.value;

		for_each(queue, process->queues, process->load_count ? 0 : process->queue_count)
			highest.known &= queue->type == QUEUE_SDMA || queue->gpu_id.value != gpu_id;
		for_each(load, process->loads, process->load_count) {
			if (load->gpu_id == gpu_id) {
				highest.known &= load->demand_percent.known;
				highest.value = MAX(highest.value, load->demand_percent.value);
			}
		}
	}
	return highest;
}

/* A stalled process has full demand for as long as it hangs, and would hide those that work. */
static int compare_users(const void *left, const void *right)
{
	const struct card_user *one = left, *other = right;
	int order = COMPARE(one->process->state == PROCESS_STALLED,
			    other->process->state == PROCESS_STALLED);

	if (!order)
		order = COMPARE(other->demand_percent, one->demand_percent);
	return order ? order : COMPARE(one->process->id.pid, other->process->id.pid);
}

static enum style choose_style(const struct process *process)
{
	return process->state == PROCESS_STALLED ? STYLE_ERROR : columns_role_style(process->role);
}

void gpu_demand_draw(const struct rows *rows, const struct gpu_row *card, int width,
		     struct pen *pen)
{
	int entry = gpu_demand_entry_width(rows), end = pen->x + width;
	bool is_known = card->gpu.compute_queues.known;
	struct card_user *users = NULL;
	size_t count = 0;

	for_each(process, rows->snapshot->processes, rows->snapshot->process_count) {
		struct opt_real demand = find_demand(process, card);

		is_known &= demand.known;
		if (demand.value >= LEAST_PERCENT)
			*ARRAY_PUSH(users, count) = (struct card_user){ process, demand.value };
	}
	array_sort(users, count, sizeof(*users), compare_users);
	for_each(user, users, MIN(count, (size_t)(width / entry))) {
		pen_format(pen, choose_style(user->process), "%*d", entry - PERCENT_CELLS,
			   user->process->id.pid);
		pen_field(pen, STYLE_PLAIN, strbuf_format(" %.0f%%", user->demand_percent).text,
			  PERCENT_CELLS, false);
	}
	if (!count && width)
		pen_text(pen, STYLE_FAINT, is_known ? COLUMN_NONE : COLUMN_UNKNOWN);
	pen_repeat(pen, STYLE_PLAIN, " ", end - pen->x);
	free(users);
}
