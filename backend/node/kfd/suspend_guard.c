#include "node/kfd/suspend_guard.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>

#include "hold/protocol/holder_identity.h"
#include "node/kfd/acquired_gpus.h"
#include "node/kfd/pasid_owner.h"
#include "node/kfd/rls_guard.h"
#include "node/kfd/sdma_slots.h"
#include "qos/memory.h"

/*
 * A runlist is gone for a moment whenever it is rebuilt, and the driver evicts a process for about
 * 0.1 s when its memory moves. So an unsure check is repeated, with pauses that add up to 0.25 s.
 */
#define RUNLIST_TRIES 8

void suspend_guard_init(struct suspend_guard *self, int root_fd, pid_t pid)
{
	*self = (struct suspend_guard){
		.bugs = driver_bugs_find(root_fd),
		.table = { .root_fd = root_fd, .is_live = true, .only_pid = pid },
	};
}

void suspend_guard_free(struct suspend_guard *self)
{
	process_table_free(&self->table);
	topology_free(&self->topology);
}

/* Returns a digest of the process's queues that could be in a last slot. */
static uint64_t digest_sdma_queues(const struct process_table *table)
{
	uint64_t digest = 0;

	for_each(process, table->processes, table->count)
		for_each(queue, process->queues, process->queue_count)
			if (queue->type != QUEUE_COMPUTE)
				digest = digest * 1000003 + queue->inode;
	return digest;
}

/*
 * Reads the runlists, and sets their pids. Where sysfs does not give the process's PASID, telling
 * it from the others takes a list of them all, which this leaves in @everyone.
 */
static bool read_runlists(const struct suspend_guard *self, struct rls *rls,
			  struct process_table *everyone)
{
	struct source_context context = { .root_fd = self->table.root_fd, .is_live = true };
	const struct kfd_process *process = self->table.processes;
	struct pasid_owners owners = { 0 };
	struct read_status status = { 0 };
	struct debugfs_file file;

	if (self->before_blocking)
		self->before_blocking();
	if (!process->pasid)
		process_table_update(everyone);
	debugfs_init(&file, "rls", &context);
	rls_guard_read(&file, rls_guard_choose_access(&self->topology), rls, &status);
	debugfs_close(&file);
	pasid_owners_prepare(&owners, process->pasid ? &self->table : everyone);
	pasid_owners_find(&owners, context.root_fd, !process->pasid, rls);
	pasid_owners_free(&owners);
	/* The parts with any other PASID are known to be other processes', if not whose. */
	for_each(node, rls->nodes, process->pasid ? rls->count : 0)
		for_each(part, node->processes, node->process_count)
			part->pid = part->pid ?: -1;
	return status.is_read;
}

/* Returns whether the SDMA queues of @table are still those that it last listed. */
static bool has_same_sdma_queues(struct process_table *table)
{
	uint64_t digest = digest_sdma_queues(table);

	process_table_update(table);
	return !table->problem[0] && digest == digest_sdma_queues(table);
}

static struct hold_outcome check_runlists(struct suspend_guard *self)
{
	struct process_table everyone = { .root_fd = self->table.root_fd, .is_live = true };
	struct hold_outcome outcome = hold_outcome(HOLD_SDMA_HAZARD, SDMA_HAZARD_OFF_RUNLIST);
	struct rls rls;

	if (!read_runlists(self, &rls, &everyone)) {
		outcome.detail = SDMA_HAZARD_NO_RUNLIST;
	} else if (has_same_sdma_queues(&self->table) && self->table.count) {
		bool knows_everyone = everyone.is_listed && has_same_sdma_queues(&everyone);
		enum sdma_verdict verdict =
			sdma_slots_check(&self->topology, self->table.processes, &rls,
					 knows_everyone ? &everyone : NULL);

		if (verdict == SDMA_CLEAR)
			outcome = hold_outcome(HOLD_OK, 0);
		else if (verdict == SDMA_IN_LAST_SLOT)
			outcome.detail = SDMA_HAZARD_CERTAIN;
	}
	rls_free(&rls);
	process_table_free(&everyone);
	return outcome;
}

static struct hold_outcome check_once(struct suspend_guard *self)
{
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);

	process_table_update(&self->table);
	struct kfd_process *process = self->table.processes;

	/* An empty context counts too, since the driver raises no event when it gets a queue. */
	if (self->table.count && process->context_count)
		return hold_outcome(HOLD_SECONDARY_CONTEXT, 0);
	if (!self->bugs.overreads_sdma && !self->bugs.flushes_unacquired)
		return outcome;
	if (self->table.problem[0])
		return hold_outcome(HOLD_HAZARDS_UNKNOWN, self->table.failure ?: E2BIG);
	/* The driver has its own answer for a process that it does not know. */
	if (!self->table.count)
		return outcome;
	if (!self->topology.is_listed || self->topology.problem[0]) {
		topology_free(&self->topology);
		topology_update(&self->topology, self->table.root_fd);
	}
	if (!self->topology.is_listed)
		return hold_outcome(HOLD_HAZARDS_UNKNOWN, errno);
	if (self->bugs.flushes_unacquired)
		outcome = acquired_gpus_check(self->table.root_fd, &self->topology, process);
	if (!outcome.cause && self->bugs.overreads_sdma &&
	    sdma_slots_need_runlist(&self->topology, process))
		outcome = check_runlists(self);
	return outcome;
}

static bool has_holder(const struct process_table *table)
{
	struct holder_entry *holders = NULL;
	size_t count = 0;
	bool is_found = false;

	holder_identity_list(table->root_fd, &holders, &count);
	for_each(holder, holders, count)
		is_found |= holder->process.pid == table->only_pid;
	free(holders);
	return is_found;
}

struct hold_outcome suspend_guard_check(struct suspend_guard *self)
{
	for (int tries = 1;; tries++) {
		struct hold_outcome outcome = check_once(self);

		if (outcome.cause != HOLD_SDMA_HAZARD || outcome.detail != SDMA_HAZARD_OFF_RUNLIST)
			return outcome;
		if (self->trusts_holder && has_holder(&self->table))
			return hold_outcome(HOLD_OK, 0);
		if (tries == RUNLIST_TRIES)
			return outcome;
		poll(NULL, 0, 1 << tries);
	}
}
