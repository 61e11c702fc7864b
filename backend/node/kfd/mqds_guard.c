#include "node/kfd/mqds_guard.h"

#include <poll.h>

#include "node/kfd/mqds_safety.h"
#include "qos/text.h"

/* A runlist is gone for a moment whenever it is rebuilt. */
#define GUARD_TRIES 3
#define GUARD_PAUSE_MS 3

void clearance_init(struct clearance *self, const struct source_context *context)
{
	*self = (struct clearance){ .is_guarded = context->settings->mqds != MQDS_ALWAYS };
	debugfs_init(&self->rls_file, "rls", context);
	self->census = (struct census){ .root_fd = self->rls_file.root_fd, .is_live = true };
}

void clearance_free(struct clearance *self)
{
	census_free(&self->census);
	topology_free(&self->topology);
	debugfs_close(&self->rls_file);
}

static enum guard_verdict check_once(struct clearance *self, pid_t *suspect)
{
	enum guard_verdict verdict = guard_check(&self->topology, &self->census, NULL, suspect);
	struct outcome ignored = { 0 };
	struct rls rls;

	if (verdict != GUARD_UNSURE)
		return verdict;
	rls_begin(&rls);
	debugfs_read(&self->rls_file, &rls.dump, &ignored);
	verdict = guard_check(&self->topology, &self->census, &rls, suspect);
	rls_free(&rls);
	return verdict;
}

static bool refuse(struct outcome *outcome, const char *cause)
{
	text_format(outcome->reason, sizeof(outcome->reason),
		    "skipped, as reading it could crash the kernel (a driver bug): %s; "
		    "--mqds always takes that risk",
		    cause);
	return false;
}

bool clearance_check(struct clearance *self, struct outcome *outcome)
{
	enum guard_verdict verdict = GUARD_UNSURE;
	pid_t suspect = 0;
	char cause[160];

	topology_update(&self->topology, self->rls_file.root_fd);
	for (int tries = 0; tries < GUARD_TRIES && verdict == GUARD_UNSURE; tries++) {
		poll(NULL, 0, tries * GUARD_PAUSE_MS);
		census_update(&self->census);
		if (!self->is_guarded || !guard_is_needed(&self->topology))
			return true;
		if (!self->census.is_listed || self->census.problem[0])
			return refuse(outcome, "sysfs does not show all queues");
		verdict = check_once(self, &suspect);
	}
	if (verdict == GUARD_SAFE)
		return true;
	text_format(cause, sizeof(cause),
		    "process %d has an SDMA queue older than a compute queue, and %s", suspect,
		    verdict == GUARD_UNSAFE ? "that GPU's last SDMA slots are in use"
					    : "the runlist does not show which slots are in use");
	return refuse(outcome, cause);
}
