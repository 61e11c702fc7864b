#include "tools/selftest/fixture.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/files.h"
#include "base/loop.h"
#include "base/procfs.h"
#include "control/roles/shared_rules.h"
#include "node/kfd/topology.h"
#include "qos/text.h"
#include "qos/units.h"

/* Longer than the holders' client waits before it gives up by itself. */
#define EVENT_PATIENCE_NS (60 * NS_PER_S)
#define PROGRESS_PATIENCE_NS (20 * NS_PER_S)
#define CLAIM_LIMIT_NS (600 * NS_PER_S)

void trial_open(struct trial *trial, const struct settings *settings, const struct gpu *gpu)
{
	*trial = (struct trial){
		.settings = settings,
		.gpu = gpu,
		.root_fd = files_open(AT_FDCWD, "/"),
		.loop = loop_new(&system_clock),
	};
	trial->holders = holders_create(trial->loop);
}

void trial_close(struct trial *trial)
{
	if (trial->claim) {
		trial->holders->ops->drop(trial->holders, trial->claim);
		trial_see_end(trial);
	}
	envoy_stop(&trial->target, &trial->error);
	envoy_stop(&trial->bystander, &trial->error);
	publication_withdraw(trial->root_fd, trial->own_id);
	trial->holders->ops->destroy(trial->holders);
	loop_free(trial->loop);
	files_close(&trial->root_fd);
	histogram_clear(&trial->suspend_ms);
	histogram_clear(&trial->resume_ms);
	histogram_clear(&trial->suspend_call_ms);
	histogram_clear(&trial->resume_call_ms);
	histogram_clear(&trial->quiet_gap_ms);
	histogram_clear(&trial->toggled_gap_ms);
}

void trial_pause(struct trial *trial, int64_t duration_ns)
{
	int64_t deadline_ns = loop_now_ns(trial->loop) + duration_ns;

	while (loop_now_ns(trial->loop) < deadline_ns)
		loop_run_once(trial->loop, deadline_ns);
}

bool trial_read(struct trial *trial, struct envoy *envoy, struct kmt_progress *progress)
{
	return envoy_ask(envoy, &(struct kmt_request){ 0 }, progress, sizeof(*progress),
			 &trial->error);
}

bool trial_see_running(struct trial *trial, struct envoy *envoy)
{
	struct kmt_progress before, now;

	if (!trial_read(trial, envoy, &before))
		return false;
	int64_t deadline_ns = loop_now_ns(trial->loop) + PROGRESS_PATIENCE_NS;

	while (trial_read(trial, envoy, &now)) {
		if (now.completed > before.submitted)
			return true;
		if (loop_now_ns(trial->loop) > deadline_ns)
			return error_set(
				&trial->error, STATUS_FAILED,
				"the queue of process %d has stood at packet %u for %s; check "
				"dmesg, and suspend no job on this node",
				envoy->pid, now.completed,
				units_duration(PROGRESS_PATIENCE_NS).text);
		poll(NULL, 0, 1);
	}
	return false;
}

/* Only where the last engine, whose slots make mqds dangerous, is not one that it could get. */
static bool may_have_sdma_queue(const struct trial *trial)
{
	struct topology topology = { 0 };

	topology_update(&topology, trial->root_fd);
	const struct node *node = topology_find(&topology, (uint32_t)trial->gpu->gpu_id.value);
	bool is_safe = node && node->xgmi_engines.value > 0 && node->gpu.xccs.value > 1;

	topology_free(&topology);
	return is_safe;
}

static bool identify(struct trial *trial, pid_t pid, struct process_id *id)
{
	struct procfs_stat stat;

	if (!procfs_read_stat(trial->root_fd, pid, &stat))
		return error_set(&trial->error, STATUS_FAILED,
				 "/proc does not show our own process %d", pid);
	*id = stat.id;
	return true;
}

/* If a match made our children offline, a governor's holds would be taken for the test's. */
static bool clear_roles(struct trial *trial)
{
	struct rules rules = { 0 };

	rules_add(&rules, (struct rule){ .weight = WEIGHT_CLEARED,
					 .match = match_of_process(trial->own_id) });
	bool is_published = publication_write(trial->root_fd, trial->own_id, &rules, &trial->error);

	rules_clear(&rules);
	return is_published;
}

bool trial_start(struct trial *trial)
{
	const char *mode = may_have_sdma_queue(trial) ? "feed-with-sdma" : "feed";
	struct kmt_progress progress;
	char minor[24];

	text_format(minor, sizeof(minor), "%" PRId64, trial->gpu->render_minor.value);
	if (!identify(trial, getpid(), &trial->own_id) || !clear_roles(trial) ||
	    !envoy_start(&trial->target, "feed", minor, &trial->error) ||
	    !trial_see_running(trial, &trial->target) ||
	    !envoy_start(&trial->bystander, mode, minor, &trial->error) ||
	    !trial_see_running(trial, &trial->bystander) ||
	    !trial_read(trial, &trial->bystander, &progress))
		return false;
	trial->has_sdma_queue = progress.has_sdma_queue;
	return identify(trial, trial->target.pid, &trial->target_id);
}

static void take_event(void *context, const struct holders_event *event)
{
	struct trial *trial = context;

	trial->event = *event;
	trial->has_event = true;
	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED)
		return;
	trial->claim = 0;
	error_set(&trial->error, STATUS_FAILED, "%s", event->message);
}

/* Returns whether an event came that leaves the claim standing. */
static bool await_event(struct trial *trial)
{
	int64_t deadline_ns = loop_now_ns(trial->loop) + EVENT_PATIENCE_NS;

	trial->has_event = false;
	while (trial->claim && !trial->has_event && loop_now_ns(trial->loop) < deadline_ns)
		loop_run_once(trial->loop, deadline_ns);
	if (trial->claim && !trial->has_event)
		return error_set(&trial->error, STATUS_FAILED,
				 "the holder does not answer; check dmesg for a hung GPU");
	return trial->claim != 0;
}

bool trial_attach(struct trial *trial)
{
	const struct holders_request request = {
		.processes = &trial->target_id,
		.count = 1,
		/* The kind of claim that can toggle. */
		.terms = { .kind = HOLD_KIND_GOVERNOR,
			   .who = "selftest",
			   .limit_ns = CLAIM_LIMIT_NS,
			   .grace = (uint8_t)trial->settings->grace },
		.running = true,
		.notify = take_event,
		.context = trial,
	};

	trial->claim = trial->holders->ops->place(trial->holders, &request);
	return await_event(trial);
}

bool trial_toggle(struct trial *trial, bool suspend)
{
	trial->holders->ops->toggle(trial->holders, trial->claim, suspend);
	while (await_event(trial))
		if (trial->event.suspended == suspend)
			return true;
	return false;
}

bool trial_see_end(struct trial *trial)
{
	while (await_event(trial))
		;
	return !trial->claim;
}

struct finding trial_failure(const struct trial *trial)
{
	return finding_of(CHECK_FAILED, "%s", trial->error.text);
}
