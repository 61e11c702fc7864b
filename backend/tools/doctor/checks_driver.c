/*
 * The checks of `doctor` on whether the driver and the GPUs can suspend queues, and on whether
 * libhsakmt sees the same GPUs as sysfs.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "hold/protocol/error_text.h"
#include "node/kfd/kfd_abi.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/doctor/checks.h"
#include "tools/kmt/kmt_client.h"

/* These two are bits of a GPU's "capability" in KFD's topology. */
#define CAPABLE_OF_DEBUG_TRAP 0x8000
#define HAS_DEBUG_FIRMWARE 0x20000000
/* This is a value of amdgpu's sched_policy parameter. */
#define POLICY_NO_OVERSUBSCRIPTION 1

/* Returns a failure in the words with which `suspend` would refuse, given these facts. */
static struct finding preflight_failure(struct hold_facts facts)
{
	struct error error = { 0 };

	preflight_check_hold(&facts, &error);
	return finding_format(CHECK_FAILED, "%s", error.text);
}

static struct finding check_gpus(const struct system_info *info)
{
	const struct snapshot *snapshot = info->snapshot;

	if (!snapshot)
		return finding_format(CHECK_FAILED, "%s", info->snapshot_problem.text);
	if (!snapshot->gpu_count)
		return finding_format(CHECK_FAILED,
				      "KFD lists no GPU; see `dmesg | grep -i amdgpu`, and "
				      "give a container /dev/kfd and /dev/dri");
	const struct source_status *topology = snapshot_source(snapshot, "topology");
	const struct gpu *first = snapshot->gpus;
	size_t alike = 0;

	if (topology && topology->reason)
		return finding_format(CHECK_WARNING, "%s", topology->reason);
	for_each(gpu, snapshot->gpus, snapshot->gpu_count)
		alike += text_equal(gpu->name, first->name);
	return finding_format(CHECK_OK, "%zu x %s (%s)%s", alike, first->name ?: "unnamed GPU",
			      first->gfx ?: "unknown chip",
			      alike < snapshot->gpu_count ? ", and GPUs of another kind" : "");
}

static struct finding check_version(const struct system_info *info)
{
	const struct kmt_info *kmt = &info->driver.kmt;
	struct hold_outcome outcome = { 0 };
	char text[HOLD_ERROR_TEXT_SIZE];

	if (!info->driver.has_kmt_info)
		return finding_format(CHECK_UNKNOWN, "%s", info->driver.kmt_problem.text);
	if (kmt->device_errno == EACCES && !info->access.is_root)
		return finding_format(CHECK_UNKNOWN,
				      "this user may not open /dev/kfd; run with sudo");
	if (kmt->device_errno)
		outcome = hold_outcome(HOLD_NO_DEVICE, kmt->device_errno);
	else if (kmt->kfd_major == 1 && kmt->kfd_minor < KFD_DEBUG_MINOR_VERSION)
		outcome = hold_outcome(HOLD_OLD_DRIVER, (int)kmt->kfd_minor);
	if (outcome.cause)
		return finding_format(CHECK_FAILED, "%s", hold_error_text(outcome, 0, text));
	return finding_format(CHECK_OK, "KFD %u.%u (suspending takes 1.%d)", kmt->kfd_major,
			      kmt->kfd_minor, KFD_DEBUG_MINOR_VERSION);
}

static struct finding check_scheduler(const struct system_info *info)
{
	static const char *const effects[] = {
		[SCHEDULER_CPSCH] =
			"CPSCH: a suspend or resume briefly preempts all jobs on that GPU",
		[SCHEDULER_MES] = "MES: queues are suspended one by one",
	};
	struct opt_int policy = info->driver.sched_policy;
	enum scheduler scheduler = SCHEDULER_MES;

	for_each(gpu, info->snapshot->gpus, info->snapshot->gpu_count) {
		if (gpu->scheduler == SCHEDULER_NONE)
			return preflight_failure((struct hold_facts){ .lacks_scheduler = true });
		scheduler = MIN(scheduler, gpu->scheduler);
	}
	if (scheduler == SCHEDULER_UNKNOWN)
		return finding_format(CHECK_UNKNOWN, "the topology does not name every GPU's chip");
	if (policy.value == POLICY_NO_OVERSUBSCRIPTION)
		return finding_format(
			CHECK_WARNING,
			"with sched_policy=1 a job is refused a queue once the GPU's slots "
			"are taken; load amdgpu with sched_policy=0 to share GPUs");
	return finding_format(CHECK_OK, "%s (sched_policy %s)", effects[scheduler],
			      policy.known ? "0" : "unknown");
}

/* CWSR (compute wave save and restore) lets the GPU stop a kernel that is running. */
static struct finding check_cwsr(const struct system_info *info)
{
	if (!info->driver.cwsr_enable.known)
		return finding_format(CHECK_UNKNOWN,
				      "amdgpu's cwsr_enable parameter is not to be seen");
	if (!info->driver.cwsr_enable.value)
		return preflight_failure((struct hold_facts){ .lacks_cwsr = true });
	return finding_format(CHECK_OK, "running waves can be saved and restored");
}

/*
 * One GPU without debug support fails the check, because a ROCm runtime that sees such a GPU does
 * not let itself be debugged on any.
 */
static struct finding check_capability(const struct system_info *info)
{
	bool all_known = true;

	for_each(gpu, info->snapshot->gpus, info->snapshot->gpu_count) {
		int64_t bits = gpu->capability.value;

		all_known &= gpu->capability.known;
		if (!gpu->capability.known)
			continue;
		if (!(bits & CAPABLE_OF_DEBUG_TRAP))
			return preflight_failure((struct hold_facts){ .incapable_gpu = gpu });
		if (!(bits & HAS_DEBUG_FIRMWARE))
			return finding_format(
				CHECK_FAILED,
				"GPU %d has no debug firmware (capability 0x%" PRIx64
				"), so no job that can see it can be suspended; update "
				"amdgpu's firmware, or keep that GPU out of jobs' containers",
				gpu->index, (uint64_t)bits);
	}
	if (!all_known)
		return finding_format(CHECK_UNKNOWN, "the topology lacks a GPU's capability bits");
	return finding_format(CHECK_OK, "every GPU has the debug trap and debug firmware");
}

static bool is_same_gpu(const struct gpu *ours, const struct kmt_gpu *theirs, const char *gfx)
{
	return text_equal(ours->gfx, gfx) && ours->cus.value == theirs->cus &&
	       ours->device_id.value == theirs->device_id;
}

/* Finds the GPU in libhsakmt's list by its render node, and compares the two descriptions. */
static struct finding compare_gpu(const struct gpu *ours, const struct kmt_info *kmt)
{
	char gfx[32];

	for_each(theirs, &kmt->gpus[0], MIN(kmt->gpu_count, LIMIT_GPUS)) {
		if (theirs->render_minor != ours->render_minor.value)
			continue;
		text_format(gfx, sizeof(gfx), "gfx%u%x%x", theirs->gfx_major, theirs->gfx_minor,
			    theirs->gfx_step);
		if (is_same_gpu(ours, theirs, gfx))
			return (struct finding){ .state = CHECK_OK };
		return finding_format(
			CHECK_WARNING,
			"GPU %d is device %04x, %s with %u CUs to libhsakmt, but %04" PRIx64
			", %s with %" PRId64 " in sysfs; " KMT_INSTALL_ADVICE,
			ours->index, theirs->device_id, gfx, theirs->cus,
			(uint64_t)ours->device_id.value, ours->gfx ?: "unknown", ours->cus.value);
	}
	return finding_format(CHECK_WARNING,
			      "libhsakmt does not list GPU %d; check that /dev/dri/renderD%" PRId64
			      " exists and that this user may open it",
			      ours->index, ours->render_minor.value);
}

static struct finding check_library(const struct system_info *info)
{
	const struct kfd_driver_info *driver = &info->driver;
	const struct snapshot *snapshot = info->snapshot;

	if (driver->kmt_problem.text[0])
		return finding_format(CHECK_WARNING, "%s; " KMT_INSTALL_ADVICE,
				      driver->kmt_problem.text);
	if (driver->kmt.library == KMT_ABSENT)
		return finding_format(CHECK_UNKNOWN,
				      "built without libhsakmt, which only this check and "
				      "selftest need; " KMT_INSTALL_ADVICE);
	if (!driver->kmt.is_listed)
		return finding_format(CHECK_UNKNOWN, "it cannot be asked without /dev/kfd");
	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		struct finding finding = compare_gpu(gpu, &driver->kmt);

		if (finding.state != CHECK_OK)
			return finding;
	}
	if (driver->kmt.gpu_count != snapshot->gpu_count)
		return finding_format(
			CHECK_WARNING,
			"libhsakmt lists %u GPUs and sysfs %zu; run doctor again, since "
			"the partitioning may just have changed",
			driver->kmt.gpu_count, snapshot->gpu_count);
	if (driver->kmt.library == KMT_OLD)
		return finding_format(CHECK_WARNING,
				      "it lists the same GPUs as sysfs, but is too old for "
				      "selftest; " KMT_INSTALL_ADVICE);
	return finding_format(CHECK_OK, "it lists the same %zu GPU%s as sysfs", snapshot->gpu_count,
			      text_plural(snapshot->gpu_count));
}

const struct doctor_check checks_driver[] = {
	{ "gpus", check_gpus, 0 },
	{ "kfd-version", check_version, NEEDS_LIVE | NEEDS_GPUS },
	{ "scheduler", check_scheduler, NEEDS_GPUS },
	{ "cwsr", check_cwsr, NEEDS_GPUS },
	{ "capability", check_capability, NEEDS_GPUS },
	{ "libhsakmt", check_library, NEEDS_LIVE | NEEDS_GPUS },
	{ 0 },
};
