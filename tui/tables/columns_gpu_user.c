/*
 * The columns of the Runlist panel in the Hardware and GPU views. Each item is a struct gpu_user:
 * one process on one GPU. tables/columns.h declares what this file exports.
 */
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/gpu_users.h"

static const struct gpu_user *as_gpu_user(const void *item)
{
	return item;
}

static void get_mark(const void *item, struct column_field *field)
{
	const struct gpu_user *user = item;

	column_set(field, 0, "%c", user->mark);
	if (user->row)
		field->style = columns_role_style(user->row->role);
}

static void get_pid(const void *item, struct column_field *field)
{
	if (as_gpu_user(item)->row)
		column_set_int(field, known_int(as_gpu_user(item)->row->process->id.pid));
}

static void get_gpu(const void *item, struct column_field *field)
{
	column_set_int(field, known_int(as_gpu_user(item)->gpu->index));
}

static void get_pasid(const void *item, struct column_field *field)
{
	if (as_gpu_user(item)->entry)
		column_set_hex(field, known_int(as_gpu_user(item)->entry->pasid));
}

/*
 * Sets the field to "runnable/all": the process's queues of that @type on this GPU that are in the
 * runlist, and all of them.
 */
static void set_runnable(const struct gpu_user *user, enum queue_type type,
			 struct column_field *field)
{
	int all = 0, runnable = 0;
	bool is_known = true;

	if (!user->row) {
		runnable =
			type == QUEUE_SDMA ? user->entry->sdma_queues : user->entry->compute_queues;
		column_set(field, runnable, "%d/" COLUMN_UNKNOWN, runnable);
		return;
	}
	for_each(queue, user->row->process->queues, user->row->process->queue_count) {
		if (queue->type != type || queue->gpu_id.value != user->gpu->gpu_id.value)
			continue;
		all++;
		runnable += queue->in_runlist.value;
		is_known &= queue->in_runlist.known;
	}
	if (is_known)
		column_set(field, runnable, "%d/%d", runnable, all);
	else
		column_set(field, 0, COLUMN_UNKNOWN "/%d", all);
	if (is_known && runnable < all)
		field->style = user->row && user->row->held_ranks ? STYLE_HELD : STYLE_WARNING;
}

static void get_compute(const void *item, struct column_field *field)
{
	set_runnable(item, QUEUE_COMPUTE, field);
}

static void get_sdma(const void *item, struct column_field *field)
{
	set_runnable(item, QUEUE_SDMA, field);
}

/*
 * A count of 0 is shown as unknown if some active slot's owner is unknown, since it may be this
 * one.
 */
static void get_slots(const void *item, struct column_field *field)
{
	const struct gpu_user *user = item;
	struct opt_int count = { user->row && user->gpu->slot_count, 0 };
	bool has_unknown_owner = false;

	for_each(slot, user->gpu->slots, count.known ? user->gpu->slot_count : 0) {
		count.value += slot->pid.known && slot->pid.value == user->row->process->id.pid;
		has_unknown_owner |= slot->active && !slot->pid.known;
	}
	count.known &= count.value || !has_unknown_owner;
	column_set_int(field, count);
}

static void get_state(const void *item, struct column_field *field)
{
	if (as_gpu_user(item)->row)
		columns_process_state(as_gpu_user(item)->row, field);
}

static void get_command(const void *item, struct column_field *field)
{
	if (as_gpu_user(item)->row)
		column_set_text(field, format_command(as_gpu_user(item)->row->process));
}

static void shorten_command(const void *item, struct column_field *field, int cells)
{
	if (as_gpu_user(item)->row)
		columns_process_shorten_command(as_gpu_user(item)->row, field, cells);
}

static const struct column columns[] = {
	{ .title = "OWNER",
	  .width = 5,
	  .priority = 9,
	  .flags = COLUMN_RIGHT,
	  .get = get_mark,
	  .help = "Its letter among the slots" },
	{ .title = "PID",
	  .width = 5,
	  .priority = 8,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_pid,
	  .help = "The process" },
	{ .title = "GPU",
	  .width = 3,
	  .priority = 1,
	  .flags = COLUMN_RIGHT | COLUMN_GPUS,
	  .get = get_gpu,
	  .help = "The GPU whose runlist it is" },
	{ .title = "PASID",
	  .width = 6,
	  .priority = 0,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_pasid,
	  .help = "What the runlist calls it" },
	{ .title = "CQ",
	  .width = 3,
	  .priority = 7,
	  .flags = COLUMN_NUMBER,
	  .get = get_compute,
	  .help = "Its compute queues here: in the runlist, and in all" },
	{ .title = "SDMA",
	  .width = 4,
	  .priority = 2,
	  .flags = COLUMN_NUMBER,
	  .get = get_sdma,
	  .help = "Likewise, its copy queues" },
	{ .title = "SLOTS",
	  .width = 5,
	  .priority = 3,
	  .flags = COLUMN_NUMBER,
	  .get = get_slots,
	  .help = "The slots that it occupies: a queue takes one on each XCC" },
	{ .title = "STATE",
	  .width = 9,
	  .priority = 6,
	  .flags = COLUMN_SEARCHED,
	  .get = get_state,
	  .help = "Of the whole process" },
	{ .title = "COMMAND",
	  .width = 10,
	  .priority = 5,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_command,
	  .shorten = shorten_command,
	  .help = "The command line" },
};

const struct column_table gpu_user_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
