#include "tables/gpu_users.h"

#include <stdlib.h>

#include "qos/memory.h"

static const struct runlist_entry *entry_of(const struct gpu *gpu, const struct process *process)
{
	for_each(entry, gpu->runlist, gpu->runlist_count)
		if (entry->pid.known && entry->pid.value == process->id.pid)
			return entry;
	return NULL;
}

static const struct process_row *row_of(const struct rows *rows, struct opt_int pid)
{
	const struct process *process =
		pid.known ? snapshot_process(rows->snapshot, (pid_t)pid.value) : NULL;

	return process ? rows_find(rows, process->id) : NULL;
}

static void add_gpu(struct gpu_users *tenants, const struct rows *rows, const struct gpu *gpu)
{
	for_each(entry, gpu->runlist, gpu->runlist_count)
		*ARRAY_PUSH(tenants->items, tenants->count) =
			(struct gpu_user){ gpu, row_of(rows, entry->pid), entry, '?' };
	for_each(row, rows->items, rows->count)
		if (row->ranks == 1 && gpu->index >= 0 && gpu->index < LIMIT_GPUS &&
		    row->gpus[gpu->index] && !entry_of(gpu, row->process))
			*ARRAY_PUSH(tenants->items, tenants->count) =
				(struct gpu_user){ gpu, row, NULL, '?' };
}

/* In the order of the processes, which a rebuilt runlist or a hold does not change. */
static void give_marks(struct gpu_users *tenants, const struct rows *rows)
{
	const char *marks = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+";

	for_each(row, rows->items, rows->count) {
		bool is_used = false;

		for_each(tenant, tenants->items, tenants->count) {
			if (tenant->row == row) {
				tenant->mark = *marks;
				is_used = true;
			}
		}
		marks += is_used && marks[1];
	}
}

void gpu_users_fill(struct gpu_users *tenants, const struct rows *rows, const struct gpu_row *gpus)
{
	size_t count = 0;
	const struct gpu_row *members = gpus ? gpu_rows_members(gpus, &count) : NULL;

	tenants->count = 0;
	for_each(member, members, count)
		add_gpu(tenants, rows, &member->gpu);
	give_marks(tenants, rows);
	list_clear(&tenants->list);
	for_each(tenant, tenants->items, tenants->count)
		list_add(&tenants->list, tenant,
			 tenant->row ? (struct list_id){ (int64_t)tenant->row->process->id.pid *
									 LIMIT_GPUS +
								 tenant->gpu->index,
							 tenant->row->process->id.start_time }
				     : (struct list_id){ -1, tenant - tenants->items });
	list_arrange(&tenants->list);
}

void gpu_users_release(struct gpu_users *tenants)
{
	list_release(&tenants->list);
	free(tenants->items);
}

const struct gpu_user *gpu_users_find(const struct gpu_users *tenants, const struct gpu_slot *slot)
{
	for_each(tenant, tenants->items, tenants->count)
		if (tenant->row && slot->pid.known &&
		    tenant->row->process->id.pid == slot->pid.value)
			return tenant;
	return NULL;
}
