#include "tables/gpu_users.h"

#include <stdlib.h>

#include "qos/memory.h"

static const struct runlist_entry *find_runlist_entry(const struct gpu *gpu,
						      const struct process *process)
{
	for_each(entry, gpu->runlist, gpu->runlist_count)
		if (entry->pid.known && entry->pid.value == process->id.pid)
			return entry;
	return NULL;
}

static const struct process_row *find_process_row(const struct rows *rows, struct opt_int pid)
{
	const struct process *process =
		pid.known ? snapshot_process(rows->snapshot, (pid_t)pid.value) : NULL;

	return process ? rows_find(rows, process->id) : NULL;
}

static void add_gpu(struct gpu_users *users, const struct rows *rows, const struct gpu *gpu)
{
	for_each(entry, gpu->runlist, gpu->runlist_count)
		*ARRAY_PUSH(users->items, users->count) =
			(struct gpu_user){ .gpu = gpu,
					   .row = find_process_row(rows, entry->pid),
					   .entry = entry,
					   .mark = '?' };
	for_each(row, rows->items, rows->count)
		if (row->ranks == 1 && gpu->index >= 0 && gpu->index < LIMIT_GPUS &&
		    row->gpus[gpu->index] && !find_runlist_entry(gpu, row->process))
			*ARRAY_PUSH(users->items, users->count) = (struct gpu_user){
				.gpu = gpu, .row = row, .entry = NULL, .mark = '?'
			};
}

/*
 * Letters are assigned in the order of the process list, so they stay the same when a hold reorders
 * the runlist. Once the letters run out, every further process gets '+'.
 */
static void assign_marks(struct gpu_users *users, const struct rows *rows)
{
	const char *marks = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+";

	for_each(row, rows->items, rows->count) {
		bool is_used = false;

		for_each(user, users->items, users->count) {
			if (user->row == row) {
				user->mark = *marks;
				is_used = true;
			}
		}
		marks += is_used && marks[1];
	}
}

void gpu_users_fill(struct gpu_users *users, const struct rows *rows, const struct gpu_row *gpus)
{
	size_t count = 0;
	const struct gpu_row *members = gpus ? gpu_rows_members(gpus, &count) : NULL;

	users->count = 0;
	for_each(member, members, count)
		add_gpu(users, rows, &member->gpu);
	assign_marks(users, rows);
	list_clear(&users->list);
	for_each(user, users->items, users->count)
		list_add(&users->list, user,
			 user->row
				 ? (struct list_id){ .major = (int64_t)user->row->process->id.pid *
								      LIMIT_GPUS +
							      user->gpu->index,
						     .minor = user->row->process->id.start_time }
				 : (struct list_id){ .major = -1, .minor = user - users->items });
	list_arrange(&users->list);
}

void gpu_users_release(struct gpu_users *users)
{
	list_release(&users->list);
	free(users->items);
}

const struct gpu_user *gpu_users_find(const struct gpu_users *users, const struct gpu_slot *slot)
{
	for_each(user, users->items, users->count)
		if (user->row && slot->pid.known && user->row->process->id.pid == slot->pid.value)
			return user;
	return NULL;
}
