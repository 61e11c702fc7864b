/*
 * The checks of `doctor` on the data that the console shows: KFD's debugfs files, queue activity
 * and RDMA. Suspending needs none of it, so the worst result here is a warning.
 */
#include <inttypes.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "tools/doctor/checks.h"

static struct finding check_source_status(const struct system_info *info, const char *name,
					  const char *text_if_ok)
{
	const struct source_status *source = snapshot_source(info->snapshot, name);

	if (!source)
		return finding_format(CHECK_UNKNOWN, "%s was not read", name);
	if (source->state != SOURCE_OK || source->reason)
		return finding_format(CHECK_WARNING, "%s", source->reason ?: "it is slow to read");
	return finding_format(CHECK_OK, "%s", text_if_ok);
}

static struct finding check_debugfs(const struct system_info *info)
{
	return check_source_status(info, "rls", "KFD's files are readable");
}

static struct finding check_mqds(const struct system_info *info)
{
	int mode = info->request->settings->mqds;

	if (mode == MQDS_NEVER)
		return finding_format(CHECK_OK, "never read, as configured");
	if (mode == MQDS_ALWAYS && info->is_live)
		return finding_format(CHECK_WARNING,
				      "read without the guard against a driver bug that "
				      "can crash the kernel; use --mqds auto");
	return check_source_status(info, "mqds",
				   info->is_live ? "the guard finds today's queues safe to read"
						 : "readable");
}

static struct finding check_activity(const struct system_info *info)
{
	return check_source_status(info, "activity", "nothing keeps us from the queues' indices");
}

static struct finding check_oversubscription(const struct system_info *info)
{
	bool all_known = true;

	for_each(gpu, info->snapshot->gpus, info->snapshot->gpu_count) {
		all_known &= gpu->oversubscribed.known || gpu->scheduler == SCHEDULER_MES;
		if (!gpu->oversubscribed.value)
			continue;
		struct strbuf text = strbuf_format("GPU %d is time-sliced", gpu->index);

		if (gpu->compute_queues.known && gpu->queue_slots.known)
			strbuf_append(&text, " (%" PRId64 " compute queues, %" PRId64 " slots)",
				      gpu->compute_queues.value, gpu->queue_slots.value);
		return finding_format(
			CHECK_WARNING,
			"%s; run fewer processes on it, or lower their GPU_MAX_HW_QUEUES",
			text.text);
	}
	if (!all_known)
		return finding_format(CHECK_UNKNOWN, "neither a runlist nor the slot counts tell");
	if (!info->snapshot->gpus->oversubscribed.known)
		return finding_format(CHECK_UNKNOWN, "MES does not tell");
	return finding_format(CHECK_OK, "no GPU has more queues or processes than slots");
}

static struct finding check_doorbells(const struct system_info *info)
{
	const struct doorbell_info *found = &info->doorbells;

	if (!info->access.in_host_pid_namespace)
		return finding_format(CHECK_UNKNOWN, "known only in the host's pid namespace");
	if (found->stuck_pid)
		return finding_format(
			CHECK_WARNING,
			"reading /proc/%d/maps hangs, so that process is stuck in the "
			"kernel; check dmesg for a hung GPU",
			found->stuck_pid);
	if (found->lacking_pid)
		return finding_format(
			CHECK_WARNING,
			"process %d has queues on GPU %d but no doorbells there, so it cannot "
			"submit work; unless it is starting or exiting, see its log",
			found->lacking_pid, found->lacking_gpu);
	if (found->unread_pid)
		return finding_format(
			CHECK_UNKNOWN,
			"cannot read /proc/%d/maps; unless it has exited, run with sudo",
			found->unread_pid);
	if (!found->mapped)
		return finding_format(CHECK_UNKNOWN, "there is no queue to look at");
	return finding_format(CHECK_OK, "%zu mapping%s, one for each process and GPU with queues",
			      found->mapped, text_plural(found->mapped));
}

static struct finding check_rdma(const struct system_info *info)
{
	const struct rdma *rdma = &info->snapshot->rdma;
	const struct source_status *ports = snapshot_source(info->snapshot, "rdma");
	const struct source_status *qps = snapshot_source(info->snapshot, "qps");
	size_t active = 0;

	if (!rdma->port_count)
		return finding_format(CHECK_UNKNOWN, "%s",
				      ports && ports->reason ? ports->reason : "no RDMA port");
	for_each(port, rdma->ports, rdma->port_count)
		active += text_equal(port->state, "ACTIVE");
	if (!active)
		return finding_format(
			CHECK_WARNING,
			"no RDMA port is active (%s is %s); see `rdma link`, and check the "
			"cable and the switch",
			rdma->ports->device, rdma->ports->state ?: "unreadable");
	if (qps && qps->state != SOURCE_OK)
		return finding_format(info->is_live ? CHECK_WARNING : CHECK_UNKNOWN, "%s",
				      qps->reason);
	for_each(qp, rdma->qps, rdma->qp_count)
		if (qp->state == QP_ERR)
			return finding_format(CHECK_WARNING,
					      "QP %" PRId64
					      " on %s is in ERR; see its job's log, and try "
					      "`gputop-qos rdma-probe`",
					      qp->lqpn, qp->device);
	if (info->access.verbs_problem.text[0])
		return finding_format(CHECK_WARNING, "%s", info->access.verbs_problem.text);
	return finding_format(CHECK_OK, "%zu of %zu port%s active, %zu QP%s", active,
			      rdma->port_count, text_plural(rdma->port_count), rdma->qp_count,
			      text_plural(rdma->qp_count));
}

const struct doctor_check checks_sources[] = {
	{ "debugfs", check_debugfs, NEEDS_GPUS },
	{ "mqds", check_mqds, NEEDS_GPUS },
	{ "activity", check_activity, NEEDS_LIVE | NEEDS_GPUS },
	{ "oversubscription", check_oversubscription, NEEDS_GPUS },
	{ "doorbells", check_doorbells, NEEDS_LIVE | NEEDS_GPUS },
	{ "rdma", check_rdma, NEEDS_GPUS },
	{ 0 },
};
