#include "node/kfd/mqds_guard.h"

#include <poll.h>

#include "node/kfd/mqds_safety.h"
#include "node/kfd/rls_guard.h"
#include "qos/text.h"

/* A runlist is gone for a moment whenever it is rebuilt, so an unsure check is repeated. */
#define GUARD_TRIES 3
#define GUARD_PAUSE_MS 3

void mqds_guard_init(struct mqds_guard *self, const struct source_context *context)
{
	*self = (struct mqds_guard){ .is_guarded = context->settings->mqds != MQDS_ALWAYS };
	debugfs_init(&self->rls_file, "rls", context);
	self->table = (struct process_table){ .root_fd = self->rls_file.root_fd, .is_live = true };
}

void mqds_guard_ensure_root(struct mqds_guard *self, int root_fd)
{
	debugfs_ensure_root(&self->rls_file, root_fd);
	self->table.root_fd = self->rls_file.root_fd;
}

void mqds_guard_free(struct mqds_guard *self)
{
	process_table_free(&self->table);
	topology_free(&self->topology);
	debugfs_close(&self->rls_file);
}

/* Applies the rule, and reads rls only if sysfs alone does not settle it. */
static enum mqds_safety evaluate_with_runlist(struct mqds_guard *self, pid_t *suspect)
{
	enum mqds_safety verdict =
		mqds_safety_evaluate(&self->topology, &self->table, NULL, suspect);
	struct read_status ignored = { 0 };
	struct rls rls;

	if (verdict != MQDS_UNSURE)
		return verdict;
	rls_guard_read(&self->rls_file, rls_guard_choose_access(&self->topology), &rls, &ignored);
	verdict = mqds_safety_evaluate(&self->topology, &self->table, &rls, suspect);
	rls_free(&rls);
	return verdict;
}

static bool refuse_read(struct read_status *status, const char *cause)
{
	text_format(status->reason, sizeof(status->reason),
		    "skipped, as reading it could crash the kernel (a driver bug): %s; "
		    "--mqds always takes that risk",
		    cause);
	return false;
}

bool mqds_guard_allows_read(struct mqds_guard *self, struct read_status *status)
{
	enum mqds_safety verdict = MQDS_UNSURE;
	pid_t suspect = 0;
	char cause[160];

	topology_update(&self->topology, self->rls_file.root_fd);
	for (int tries = 0; tries < GUARD_TRIES && verdict == MQDS_UNSURE; tries++) {
		poll(NULL, 0, tries * GUARD_PAUSE_MS);
		process_table_update(&self->table);
		if (!self->is_guarded || !mqds_safety_needs_check(&self->topology))
			return true;
		if (!self->table.is_listed || self->table.problem[0])
			return refuse_read(status, "sysfs does not show all queues");
		verdict = evaluate_with_runlist(self, &suspect);
	}
	if (verdict == MQDS_SAFE)
		return true;
	text_format(cause, sizeof(cause),
		    "process %d has an SDMA queue older than a compute queue, and %s", suspect,
		    verdict == MQDS_UNSAFE ? "that GPU's last SDMA slots are in use"
					   : "the runlist does not show which slots are in use");
	return refuse_read(status, cause);
}
