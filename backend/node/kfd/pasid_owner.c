#include "node/kfd/pasid_owner.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/maps.h"
#include "node/kfd/debugfs.h"
#include "qos/memory.h"

static void add_candidates(struct pasid_owners *owners, const struct kfd_process *process)
{
	size_t first = owners->count;

	for_each(queue, process->queues, process->queue_count) {
		size_t at = first;

		while (at < owners->count && owners->candidates[at].gpu_id != queue->gpu_id)
			at++;
		if (at == owners->count)
			*ARRAY_PUSH(owners->candidates, owners->count) = (struct pasid_candidate){
				.id = process->id, .gpu_id = queue->gpu_id, .pasid = process->pasid
			};
		owners->candidates[at].queue_count++;
	}
}

void pasid_owners_prepare(struct pasid_owners *owners, const struct process_table *table)
{
	struct pasid_owners old = *owners;
	size_t first = 0;

	*owners = (struct pasid_owners){ 0 };
	for_each(process, table->processes, table->count)
		add_candidates(owners, process);
	for_each(candidate, owners->candidates, owners->count) {
		while (first < old.count && old.candidates[first].id.pid < candidate->id.pid)
			first++;
		for (size_t i = first; !candidate->pasid && i < old.count &&
				       process_id_equal(old.candidates[i].id, candidate->id);
		     i++)
			if (old.candidates[i].gpu_id == candidate->gpu_id)
				candidate->pasid = old.candidates[i].pasid;
	}
	pasid_owners_free(&old);
}

struct address_search {
	const struct rls_process *part;
	size_t mapped;
};

static void count_mapped_addresses(void *context, const struct maps_entry *mapping)
{
	struct address_search *search = context;

	for_each(queue, search->part->queues, search->part->queue_count)
		search->mapped += queue->write_address >= mapping->start &&
				  queue->write_address < mapping->end;
}

/*
 * Returns whether the process maps the write index of every queue of @part. That is unknown if its
 * memory map cannot be read.
 */
static struct opt_bool maps_all_indices(int root_fd, pid_t pid, const struct rls_process *part)
{
	struct address_search search = { part, 0 };
	bool succeeded = maps_read(root_fd, pid, count_mapped_addresses, &search);

	return (struct opt_bool){ succeeded, search.mapped >= part->queue_count };
}

/*
 * Finds the one process that has as many queues as @part and maps their addresses. Forked
 * processes, and those without ASLR, share addresses; if two fit, neither is returned.
 */
static struct pasid_candidate *find_by_memory(struct pasid_owners *owners, int root_fd,
					      uint32_t gpu_id, const struct rls_process *part)
{
	struct pasid_candidate *found = NULL;

	for_each(candidate, owners->candidates, owners->count) {
		if (candidate->gpu_id != gpu_id || candidate->pasid ||
		    candidate->queue_count < part->queue_count ||
		    (part->total_queues && candidate->queue_count != part->total_queues))
			continue;
		struct opt_bool maps = maps_all_indices(root_fd, candidate->id.pid, part);

		if (!maps.known || (maps.value && found))
			return NULL;
		if (maps.value)
			found = candidate;
	}
	return found;
}

static struct pasid_candidate *find_by_pasid(struct pasid_owners *owners, uint32_t gpu_id,
					     uint32_t pasid)
{
	for_each(candidate, owners->candidates, owners->count)
		if (pasid && candidate->pasid == pasid && candidate->gpu_id == gpu_id)
			return candidate;
	return NULL;
}

void pasid_owners_find(struct pasid_owners *owners, int root_fd, bool memory_maps, struct rls *rls)
{
	uint64_t pasid;

	/*
	 * Drivers with a PASID for each GPU show 0 in sysfs. The newer of those drivers show each
	 * PASID in a debugfs file.
	 */
	for_each(candidate, owners->candidates, owners->count)
		if (!candidate->pasid &&
		    files_read_u64(root_fd, &pasid, KFD_DEBUGFS "/proc/%d/pasid_%u",
				   candidate->id.pid, candidate->gpu_id))
			candidate->pasid = (uint32_t)pasid;
	for_each(node, rls->nodes, rls->count) {
		for_each(part, node->processes, node->process_count) {
			struct pasid_candidate *owner =
				find_by_pasid(owners, node->gpu_id, part->pasid);

			if (!owner && memory_maps && part->queue_count)
				owner = find_by_memory(owners, root_fd, node->gpu_id, part);
			if (!owner)
				continue;
			owner->pasid = part->pasid;
			part->pid = owner->id.pid;
		}
	}
}

void pasid_owners_free(struct pasid_owners *owners)
{
	free(owners->candidates);
	*owners = (struct pasid_owners){ 0 };
}
