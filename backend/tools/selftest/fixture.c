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

/* This is longer than the hold client's own timeouts, so that its better message comes first. */
#define EVENT_TIMEOUT_NS (60 * NS_PER_S)
#define PROGRESS_TIMEOUT_NS (20 * NS_PER_S)
#define CLAIM_LIMIT_NS (600 * NS_PER_S)

void fixture_open(struct selftest_fixture *fixture, const struct settings *settings,
		  const struct gpu *gpu)
{
	*fixture = (struct selftest_fixture){
		.settings = settings,
		.gpu = gpu,
		.root_fd = files_open(AT_FDCWD, "/"),
		.loop = loop_new(&system_clock),
	};
	fixture->holders = holders_create(fixture->loop);
}

void fixture_close(struct selftest_fixture *fixture)
{
	if (fixture->claim) {
		fixture->holders->ops->drop(fixture->holders, fixture->claim);
		fixture_wait_for_claim_end(fixture);
	}
	kmt_client_stop(&fixture->target, &fixture->error);
	kmt_client_stop(&fixture->bystander, &fixture->error);
	shared_rules_withdraw(fixture->root_fd, -1, fixture->own_id);
	fixture->holders->ops->destroy(fixture->holders);
	loop_free(fixture->loop);
	files_close(&fixture->root_fd);
	histogram_clear(&fixture->suspend_ms);
	histogram_clear(&fixture->resume_ms);
	histogram_clear(&fixture->suspend_call_ms);
	histogram_clear(&fixture->resume_call_ms);
	histogram_clear(&fixture->quiet_gap_ms);
	histogram_clear(&fixture->toggled_gap_ms);
}

void fixture_run_loop_for(struct selftest_fixture *fixture, int64_t duration_ns)
{
	int64_t deadline_ns = loop_now_ns(fixture->loop) + duration_ns;

	while (loop_now_ns(fixture->loop) < deadline_ns)
		loop_run_once(fixture->loop, deadline_ns);
}

bool fixture_read_progress(struct selftest_fixture *fixture, struct child *helper,
			   struct kmt_progress *progress)
{
	return kmt_client_request(helper, &(struct kmt_request){ 0 }, progress, sizeof(*progress),
				  &fixture->error);
}

bool fixture_wait_for_progress(struct selftest_fixture *fixture, struct child *helper)
{
	struct kmt_progress before, now;

	if (!fixture_read_progress(fixture, helper, &before))
		return false;
	int64_t deadline_ns = loop_now_ns(fixture->loop) + PROGRESS_TIMEOUT_NS;

	while (fixture_read_progress(fixture, helper, &now)) {
		if (now.completed > before.submitted)
			return true;
		if (loop_now_ns(fixture->loop) > deadline_ns)
			return error_set(
				&fixture->error, STATUS_FAILED,
				"the queue of process %d has stood at packet %u for %s; check "
				"dmesg, and suspend no job on this node",
				helper->pid, now.completed,
				units_duration(PROGRESS_TIMEOUT_NS).text);
		poll(NULL, 0, 1);
	}
	return false;
}

/*
 * The bystander's SDMA queue serves to detect a driver bug: with several XCCs, reading mqds reads
 * past an SDMA queue's descriptor. That can crash the kernel if the queue is on the GPU's last SDMA
 * engine. Where there are XGMI engines, they come last, and an ordinary queue never gets one.
 */
static bool may_have_sdma_queue(const struct selftest_fixture *fixture)
{
	struct topology topology = { 0 };

	topology_update(&topology, fixture->root_fd);
	const struct topology_node *node =
		topology_find(&topology, (uint32_t)fixture->gpu->gpu_id.value);
	bool is_safe = node && node->xgmi_engines.value > 0 && node->gpu.xccs.value > 1;

	topology_free(&topology);
	return is_safe;
}

static bool read_process_id(struct selftest_fixture *fixture, pid_t pid, struct process_id *id)
{
	struct procfs_stat stat;

	if (!procfs_read_stat(fixture->root_fd, pid, &stat))
		return error_set(&fixture->error, STATUS_FAILED,
				 "/proc does not show our own process %d", pid);
	*id = stat.id;
	return true;
}

/*
 * Publishes a rule that gives this process and its children no role. Otherwise a role match could
 * make them offline, and a governor's holds would be mistaken for the test's.
 */
static bool clear_roles(struct selftest_fixture *fixture)
{
	struct rules rules = { 0 };

	rules_add(&rules, (struct rule){ .precedence = PRECEDENCE_CLEARED,
					 .match = match_of_process(fixture->own_id) });
	bool is_published = shared_rules_publish(fixture->root_fd, -1, fixture->own_id, &rules,
						 &fixture->error);

	rules_clear(&rules);
	return is_published;
}

bool fixture_start_processes(struct selftest_fixture *fixture)
{
	const char *mode =
		may_have_sdma_queue(fixture) ? KMT_MODE_WORKLOAD_WITH_SDMA : KMT_MODE_WORKLOAD;
	struct kmt_progress progress;
	char minor[24];

	text_format(minor, sizeof(minor), "%" PRId64, fixture->gpu->render_minor.value);
	if (!read_process_id(fixture, getpid(), &fixture->own_id) || !clear_roles(fixture) ||
	    !kmt_client_start(&fixture->target, KMT_MODE_WORKLOAD, minor, &fixture->error) ||
	    !fixture_wait_for_progress(fixture, &fixture->target) ||
	    !kmt_client_start(&fixture->bystander, mode, minor, &fixture->error) ||
	    !fixture_wait_for_progress(fixture, &fixture->bystander) ||
	    !fixture_read_progress(fixture, &fixture->bystander, &progress))
		return false;
	fixture->has_sdma_queue = progress.has_sdma_queue;
	return read_process_id(fixture, fixture->target.pid, &fixture->target_id);
}

static void handle_holders_event(void *context, const struct holders_event *event)
{
	struct selftest_fixture *fixture = context;

	fixture->event = *event;
	fixture->has_event = true;
	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED)
		return;
	fixture->claim = 0;
	error_set(&fixture->error, STATUS_FAILED, "%s", event->message);
}

/* Waits for the next event about the claim. Returns false if none came, or the claim has ended. */
static bool wait_for_event(struct selftest_fixture *fixture)
{
	int64_t deadline_ns = loop_now_ns(fixture->loop) + EVENT_TIMEOUT_NS;

	fixture->has_event = false;
	while (fixture->claim && !fixture->has_event && loop_now_ns(fixture->loop) < deadline_ns)
		loop_run_once(fixture->loop, deadline_ns);
	if (fixture->claim && !fixture->has_event)
		return error_set(&fixture->error, STATUS_FAILED,
				 "the holder does not answer; check dmesg for a hung GPU");
	return fixture->claim != 0;
}

bool fixture_attach(struct selftest_fixture *fixture)
{
	const struct holders_request request = {
		.processes = &fixture->target_id,
		.count = 1,
		/* Only a governor's claim can be toggled. */
		.terms = { .kind = HOLD_KIND_GOVERNOR,
			   .who = "selftest",
			   .limit_ns = CLAIM_LIMIT_NS,
			   .grace = (uint8_t)fixture->settings->grace },
		.running = true,
		.notify = handle_holders_event,
		.context = fixture,
	};

	fixture->claim = fixture->holders->ops->place(fixture->holders, &request);
	return wait_for_event(fixture);
}

bool fixture_toggle(struct selftest_fixture *fixture, bool suspend)
{
	fixture->holders->ops->toggle(fixture->holders, fixture->claim, suspend);
	while (wait_for_event(fixture))
		if (fixture->event.suspended == suspend)
			return true;
	return false;
}

bool fixture_wait_for_claim_end(struct selftest_fixture *fixture)
{
	while (wait_for_event(fixture))
		;
	return !fixture->claim;
}

struct finding fixture_failure(const struct selftest_fixture *fixture)
{
	return finding_format(CHECK_FAILED, "%s", fixture->error.text);
}
