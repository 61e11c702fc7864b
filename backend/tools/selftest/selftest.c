/*
 * Runs `selftest`: it checks that the test can run here, asks for confirmation if other jobs use
 * the GPUs, and then runs the steps of steps.h in order until one fails.
 */
#include "qos/selftest.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "base/files.h"
#include "control/actions/preflight_facts.h"
#include "monitor/sample_once.h"
#include "qos/memory.h"
#include "qos/signals.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "tools/selftest/steps.h"

volatile sig_atomic_t selftest_is_interrupted;

/* The order matters: each step relies on the processes and the claim that the last one left. */
static const struct selftest_step steps[] = {
	{ "queues", hold_checks_queue },
	{ "ptrace-rule", driver_checks_ptrace_rule },
	{ "mqds", driver_checks_mqds },
	{ "mqds-over-read", driver_checks_over_read },
	{ "cu-occupancy", driver_checks_occupancy },
	{ "attached", hold_checks_attach },
	{ "stopped", hold_checks_stopped },
	{ "resumed", hold_checks_resumed },
	{ "toggled", timing_toggle },
	{ "suspend-time", timing_suspend },
	{ "resume-time", timing_resume },
	{ "bystander-stall", timing_bystander },
	{ "holder-killed", hold_checks_holder_killed },
	{ "exit-while-held", hold_checks_exit },
	{ "read-index", read_index_check },
};

static bool check_caller(const struct source_context *context, struct error *error)
{
	if (!context->is_live)
		return error_set(
			error, STATUS_REFUSED,
			"selftest needs a real GPU; leave out --demo, --root and --replay");
	struct caller_facts facts = preflight_caller_facts(context, true);

	return preflight_check_caller(&facts, error);
}

static bool query_kmt_helper(const char *mode, struct kmt_info *info, struct error *error)
{
	struct child helper;

	return kmt_client_start(&helper, mode, NULL, error) &&
	       kmt_client_request(&helper, NULL, info, sizeof(*info), error) &&
	       kmt_client_stop(&helper, error);
}

static bool check_library(struct error *error)
{
	struct kmt_info info;

	if (!query_kmt_helper(KMT_MODE_LIBRARY, &info, error))
		return false;
	return info.library == KMT_CURRENT ||
	       error_set(
		       error, STATUS_REFUSED,
		       "selftest needs libhsakmt 6 or later to create a queue, and this build has "
		       "%s; " KMT_INSTALL_ADVICE,
		       info.library == KMT_OLD ? "an older one" : "none");
}

/* Makes the checks that `suspend` would make for a process with one queue on the chosen GPU. */
static bool check_gpu(const struct source_context *context, const struct snapshot *snapshot,
		      struct error *error)
{
	int index = context->settings->gpu;

	if ((size_t)index >= snapshot->gpu_count)
		return error_set(error, snapshot->gpu_count ? STATUS_USAGE : STATUS_REFUSED,
				 "there is no GPU %d; this node has %zu, numbered from 0", index,
				 snapshot->gpu_count);
	struct queue queue = { .gpu_id = snapshot->gpus[index].gpu_id };
	struct hold_facts facts = preflight_hold_facts(
		context, snapshot, &(struct process){ .queues = &queue, .queue_count = 1 });

	return preflight_check_hold(&facts, error);
}

/*
 * Every other GPU process counts, because attaching and detaching a holder preempt all GPUs, not
 * only the one under test.
 */
static bool confirm_if_gpus_in_use(const struct selftest_request *request,
				   const struct snapshot *snapshot, struct error *error)
{
	const struct process *example = NULL;
	size_t others = 0, neighbours = 0;

	for_each(process, snapshot->processes, snapshot->process_count) {
		bool is_neighbour = false;

		for_each(queue, process->queues, process->queue_count)
			is_neighbour |= snapshot_gpu(snapshot, queue->gpu_id) ==
					&snapshot->gpus[request->settings->gpu];
		others += process->queue_count > 0;
		neighbours += is_neighbour;
		if (process->queue_count && (!example || process->role == ROLE_ONLINE))
			example = process;
	}
	if (!example)
		return true;
	struct strbuf warning = strbuf_format(
		"%zu other process%s on the GPUs, such as %d (%s%s). The test briefly preempts "
		"those on GPU %d (%zu) some 250 times, and the rest some 20 times; a preemption "
		"that fails resets the GPU",
		others, others == 1 ? " is" : "es are", example->id.pid, example->name ?: "unnamed",
		example->role == ROLE_ONLINE ? ", online" : "", request->settings->gpu, neighbours);

	return request->confirm(request->context, warning.text, error);
}

/* Returns false if the finding is a failure, which ends the test. */
static bool report_finding(const struct selftest_request *request, const char *name,
			   struct finding finding)
{
	struct check check = finding_to_check(&finding, name);

	request->report(request->context, &check);
	return check.state != CHECK_FAILED;
}

static struct finding query_versions(struct selftest_fixture *fixture)
{
	struct kmt_info info;
	struct utsname system;
	char text[64], version[32] = "unknown";

	if (!query_kmt_helper(KMT_MODE_VERSION, &info, &fixture->error))
		return fixture_failure(fixture);
	uname(&system);
	files_read(fixture->root_fd, text, sizeof(text), "sys/module/amdgpu/version");
	const char *driver = text_trim(text);

	if (!info.device_errno)
		text_format(version, sizeof(version), "%u.%u", info.kfd_major, info.kfd_minor);
	return finding_format(CHECK_OK, "gputop-qos " VERSION ", Linux %s, amdgpu %s, KFD %s",
			      system.release, *driver ? driver : "of that kernel", version);
}

static struct finding format_gpu(const struct selftest_fixture *fixture)
{
	const struct gpu *gpu = fixture->gpu;

	return finding_format(
		CHECK_OK, "GPU %d: %s, %s, %" PRId64 " CUs, scheduler %s, grace %d", gpu->index,
		gpu->name ?: "unnamed", gpu->gfx ?: "unknown chip", gpu->cus.value,
		enum_word(&scheduler_names, gpu->scheduler) ?: "unknown", fixture->settings->grace);
}

static bool run_steps(const struct selftest_request *request, const struct gpu *gpu,
		      struct error *error)
{
	struct selftest_fixture fixture;

	/* A second signal ends us at once. Our children and their holder then end by themselves. */
	signals_catch_stop_once(&selftest_is_interrupted, true);
	fixture_open(&fixture, request->settings, gpu);
	bool has_passed = report_finding(request, "system", query_versions(&fixture)) &&
			  report_finding(request, "gpu", format_gpu(&fixture));

	for (size_t i = 0; i < ARRAY_SIZE(steps) && has_passed && !selftest_is_interrupted; i++)
		has_passed = report_finding(request, steps[i].name, steps[i].run(&fixture));
	fixture_close(&fixture);
	if (selftest_is_interrupted)
		return error_set(error, STATUS_FAILED,
				 "interrupted; the test's processes have ended");
	return has_passed || error_set(error, STATUS_FAILED,
				       "the selftest failed; `gputop-qos doctor` may say why");
}

bool selftest_run(const struct selftest_request *request, struct error *error)
{
	const struct settings *settings = request->settings;
	struct source_context context = {
		.settings = settings,
		.root_fd = files_open(AT_FDCWD, "/"),
		.is_live = !settings->demo && !settings->root && !settings->replay,
	};
	const struct snapshot *snapshot =
		check_caller(&context, error) ? sample_once(settings, MONITOR_ACT, 0, error) : NULL;
	bool has_passed = snapshot && check_gpu(&context, snapshot, error) &&
			  check_library(error) &&
			  confirm_if_gpus_in_use(request, snapshot, error) &&
			  run_steps(request, &snapshot->gpus[settings->gpu], error);

	snapshot_release(snapshot);
	files_close(&context.root_fd);
	return has_passed;
}
