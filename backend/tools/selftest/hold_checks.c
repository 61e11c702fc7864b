/*
 * The steps of `selftest` that must pass before anyone suspends a real job. None trusts the
 * driver's reply: each looks at the packets that the GPU has actually completed.
 */
#include <fcntl.h>

#include "base/files.h"
#include "hold/client/holder_process.h"
#include "qos/units.h"
#include "tools/selftest/steps.h"

/* A suspended queue must complete nothing for this long. */
#define WATCH_NS (300 * NS_PER_MS)
#define FAILURE_ADVICE "suspend no job on this node, and send us this report"

struct finding hold_checks_queue(struct selftest_fixture *fixture)
{
	if (!fixture_start_processes(fixture))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK,
			      "a target (pid %d) and a bystander (pid %d) each keep a PM4 "
			      "queue fed",
			      fixture->target.pid, fixture->bystander.pid);
}

struct finding hold_checks_attach(struct selftest_fixture *fixture)
{
	if (!fixture_attach(fixture) || !fixture_wait_for_progress(fixture, &fixture->target))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK, "took %s, and the target runs on",
			      units_duration(fixture->event.took_ns).text);
}

/*
 * Suspends the target and checks that it stands still. The bystander must run meanwhile, which
 * shows that the GPU as a whole had not stopped.
 */
static bool suspend_and_watch(struct selftest_fixture *fixture, struct kmt_progress *after)
{
	struct kmt_progress before;

	if (!fixture_toggle(fixture, true) ||
	    !fixture_read_progress(fixture, &fixture->target, &before))
		return false;
	fixture_run_loop_for(fixture, WATCH_NS);
	if (!fixture_wait_for_progress(fixture, &fixture->bystander) ||
	    !fixture_read_progress(fixture, &fixture->target, after) || !fixture->claim)
		return false;
	return after->completed == before.completed ||
	       error_set(&fixture->error, STATUS_FAILED,
			 "the suspended queue completed %u more packets; " FAILURE_ADVICE,
			 after->completed - before.completed);
}

struct finding hold_checks_stopped(struct selftest_fixture *fixture)
{
	struct kmt_progress progress;

	if (!suspend_and_watch(fixture, &progress))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK,
			      "none of %u waiting packets completed in %s, while the "
			      "bystander's did",
			      progress.submitted - progress.completed,
			      units_duration(WATCH_NS).text);
}

struct finding hold_checks_resumed(struct selftest_fixture *fixture)
{
	if (!fixture_toggle(fixture, false) ||
	    !fixture_wait_for_progress(fixture, &fixture->target))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK, "the waiting packets completed, and new ones too");
}

static bool kill_holder(struct selftest_fixture *fixture)
{
	struct process_id holder;
	int root_fd = files_open(AT_FDCWD, "/");

	holder_process_find(root_fd, fixture->target_id, &holder);
	if (holder.pid)
		holder_process_signal(root_fd, holder, SIGKILL);
	files_close(&root_fd);
	return holder.pid || error_set(&fixture->error, STATUS_FAILED,
				       "the target has no holder any more; run selftest again");
}

struct finding hold_checks_holder_killed(struct selftest_fixture *fixture)
{
	struct kmt_progress held;

	if (!suspend_and_watch(fixture, &held))
		return fixture_failure(fixture);
	int64_t began_ns = clock_now_ns(&system_clock);

	if (!kill_holder(fixture) || !fixture_wait_for_progress(fixture, &fixture->target))
		return fixture_failure(fixture);
	int64_t took_ns = clock_now_ns(&system_clock) - began_ns;

	/* A new holder also clears away the files that the killed one left. */
	if (!fixture_wait_for_claim_end(fixture) || !fixture_attach(fixture))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK,
			      "the held queue had caught up %s after SIGKILL to its holder",
			      units_duration(took_ns).text);
}

struct finding hold_checks_exit(struct selftest_fixture *fixture)
{
	if (!fixture_toggle(fixture, true))
		return fixture_failure(fixture);
	int64_t began_ns = clock_now_ns(&system_clock);

	if (!kmt_client_stop(&fixture->target, &fixture->error))
		return fixture_failure(fixture);
	int64_t took_ns = clock_now_ns(&system_clock) - began_ns;

	if (!fixture_wait_for_claim_end(fixture))
		return fixture_failure(fixture);
	return finding_format(CHECK_OK,
			      "the held target destroyed its queue, shut down and exited "
			      "cleanly in %s",
			      units_duration(took_ns).text);
}
