/*
 * The step of `selftest` that finds out when this GPU moves a queue's read index. What a job is
 * running is read from the packet at that index, and HSA leaves open when it moves.
 */
#include <inttypes.h>

#include "monitor/sample_once.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/selftest/steps.h"

#define FEWEST_SAMPLES 10
/*
 * The index and the signal cannot change in the same instant, so a few samples differ on any GPU.
 * An index that is written for every second packet is late in half of them.
 */
#define TELLING_PERCENT 20

/* Returns whether a job could be hit if the test's kernels, for all our care, caused a reset. */
static bool may_disturb_jobs(struct selftest_fixture *fixture)
{
	const struct snapshot *snapshot =
		sample_once(fixture->settings, MONITOR_ACT, 0, &fixture->error);
	bool has_jobs = !snapshot;

	for (size_t i = 0; snapshot && i < snapshot->process_count; i++) {
		const struct process *process = &snapshot->processes[i];

		has_jobs |= process->queue_count && process->id.pid != fixture->bystander.pid &&
			    process->id.pid != fixture->target_id.pid;
	}
	snapshot_release(snapshot);
	return has_jobs;
}

struct finding read_index_check_samples(const struct kmt_index_samples *samples)
{
	uint32_t late = samples->late + samples->late_and_unmarked;
	uint32_t total = samples->exact + samples->early + late;
	uint32_t telling = total * TELLING_PERCENT / 100;

	if (total < FEWEST_SAMPLES)
		return finding_format(CHECK_UNKNOWN, "the kernels ended too soon to be watched; "
						     "run selftest again when the CPUs are idle");
	if (samples->early > telling)
		return finding_format(
			CHECK_WARNING,
			"it moves early, while the kernel still runs (%u of %u samples); "
			"on this GPU the running kernel is the one before the head of "
			"the queue, and demand reads low",
			samples->early, total);
	if (samples->late_and_unmarked > telling)
		return finding_format(CHECK_WARNING,
				      "it moves late, and ended packets are not marked (%u of %u "
				      "samples); on this GPU the kernel at the head of a queue may "
				      "have ended already",
				      samples->late_and_unmarked, total);
	if (late > telling)
		return finding_format(
			CHECK_OK,
			"it moves late (%u of %u samples), but ended packets are marked, "
			"so the head of a queue is still found",
			late, total);
	return finding_format(
		CHECK_OK,
		"it moves at completion (%u of %u samples), so it marks the head of a queue",
		samples->exact, total);
}

struct finding read_index_check(struct selftest_fixture *fixture)
{
	struct kmt_index_samples samples;
	struct child helper;
	char minor[24];

	if (may_disturb_jobs(fixture))
		return finding_format(CHECK_UNKNOWN,
				      "not tried, because it runs kernels and other "
				      "jobs have queues; run selftest on an idle node");
	text_format(minor, sizeof(minor), "%" PRId64, fixture->gpu->render_minor.value);
	if (!kmt_client_start(&helper, KMT_MODE_READ_INDEX, minor, &fixture->error) ||
	    !kmt_client_request(&helper, NULL, &samples, sizeof(samples), &fixture->error) ||
	    !kmt_client_stop(&helper, &fixture->error))
		return finding_format(CHECK_UNKNOWN, "%s", fixture->error.text);
	return read_index_check_samples(&samples);
}
