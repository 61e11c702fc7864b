/* What must hold before anyone suspends a real job. Each is judged by the GPU's own writes. */
#include "hold/client/holder_process.h"
#include "qos/units.h"
#include "tools/selftest/steps.h"

#define STILL_NS (300 * NS_PER_MS)
#define REPORT_IT "suspend no job on this node, and send us this report"

struct finding proofs_queue(struct trial *trial)
{
	if (!trial_start(trial))
		return trial_failure(trial);
	return finding_of(CHECK_OK,
			  "a target (pid %d) and a bystander (pid %d) each keep a PM4 "
			  "queue fed",
			  trial->target.pid, trial->bystander.pid);
}

struct finding proofs_attach(struct trial *trial)
{
	if (!trial_attach(trial) || !trial_see_running(trial, &trial->target))
		return trial_failure(trial);
	return finding_of(CHECK_OK, "took %s, and the target runs on",
			  units_duration(trial->event.took_ns).text);
}

/* The bystander shows that the GPU as a whole was not standing still meanwhile. */
static bool suspend_and_watch(struct trial *trial, struct kmt_progress *after)
{
	struct kmt_progress before;

	if (!trial_toggle(trial, true) || !trial_read(trial, &trial->target, &before))
		return false;
	trial_pause(trial, STILL_NS);
	if (!trial_see_running(trial, &trial->bystander) ||
	    !trial_read(trial, &trial->target, after) || !trial->claim)
		return false;
	return after->completed == before.completed ||
	       error_set(&trial->error, STATUS_FAILED,
			 "the suspended queue completed %u more packets; " REPORT_IT,
			 after->completed - before.completed);
}

struct finding proofs_stopped(struct trial *trial)
{
	struct kmt_progress progress;

	if (!suspend_and_watch(trial, &progress))
		return trial_failure(trial);
	return finding_of(CHECK_OK,
			  "none of %u waiting packets completed in %s, while the "
			  "bystander's did",
			  progress.submitted - progress.completed, units_duration(STILL_NS).text);
}

struct finding proofs_resumed(struct trial *trial)
{
	if (!trial_toggle(trial, false) || !trial_see_running(trial, &trial->target))
		return trial_failure(trial);
	return finding_of(CHECK_OK, "the waiting packets completed, and new ones too");
}

static bool kill_holder(struct trial *trial)
{
	struct process_id holder;
	struct program program;

	program_init(&program, trial->loop);
	program_find(&program, trial->target_id, &holder);
	if (holder.pid)
		program_signal(&program, holder, SIGKILL);
	program_finish(&program);
	return holder.pid || error_set(&trial->error, STATUS_FAILED,
				       "the target has no holder any more; run selftest again");
}

struct finding proofs_holder_killed(struct trial *trial)
{
	struct kmt_progress held;

	if (!suspend_and_watch(trial, &held))
		return trial_failure(trial);
	int64_t began_ns = clock_now_ns(&system_clock);

	if (!kill_holder(trial) || !trial_see_running(trial, &trial->target))
		return trial_failure(trial);
	int64_t took_ns = clock_now_ns(&system_clock) - began_ns;

	/* A new holder also clears away the files that the killed one left. */
	if (!trial_see_end(trial) || !trial_attach(trial))
		return trial_failure(trial);
	return finding_of(CHECK_OK, "the held queue had caught up %s after SIGKILL to its holder",
			  units_duration(took_ns).text);
}

struct finding proofs_exit(struct trial *trial)
{
	if (!trial_toggle(trial, true))
		return trial_failure(trial);
	int64_t began_ns = clock_now_ns(&system_clock);

	if (!envoy_stop(&trial->target, &trial->error))
		return trial_failure(trial);
	int64_t took_ns = clock_now_ns(&system_clock) - began_ns;

	if (!trial_see_end(trial))
		return trial_failure(trial);
	return finding_of(CHECK_OK,
			  "the held target destroyed its queue, shut down and exited "
			  "cleanly in %s",
			  units_duration(took_ns).text);
}
