#include "control/actions/preflight_facts.h"

#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "hold/protocol/types.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NO_HARDWARE_SCHEDULING 2
#define DEBUG_TRAP_AND_FIRMWARE 0x20008000

struct caller_facts preflight_caller_facts(const struct source_context *context, bool has_holders)
{
	return (struct caller_facts){
		.is_capture = !has_holders,
		.is_readonly = context->settings->readonly,
		.lacks_root = context->is_live && geteuid() != 0,
		.in_other_namespace = context->is_live && !procfs_in_host_pid_namespace(),
	};
}

static pid_t find_gpu_descendant(const struct snapshot *snapshot, pid_t pid)
{
	for_each(process, snapshot->processes, snapshot->process_count)
		for_each(ancestor, process->ancestors, process->ancestor_count)
			if (ancestor->id.pid == pid)
				return process->id.pid;
	return 0;
}

struct target_facts preflight_target_facts(const struct source_context *context,
					   const struct snapshot *snapshot,
					   struct process_id target)
{
	const struct process *process = snapshot_process(snapshot, target.pid);
	bool is_listed = process && process_id_equal(process->id, target);
	bool exists =
		context->is_live ? procfs_is_same_process(context->root_fd, target) : is_listed;

	return (struct target_facts){
		.pid = target.pid,
		.is_self = context->is_live && target.pid == getpid(),
		.is_gone = !exists || !target.start_time,
		.lacks_gpu = !is_listed,
		.gpu_descendant = is_listed ? 0 : find_gpu_descendant(snapshot, target.pid),
	};
}

static bool parameter_is(int root_fd, const char *name, uint64_t wanted)
{
	uint64_t value;

	return files_read_u64(root_fd, &value, "sys/module/amdgpu/parameters/%s", name) &&
	       value == wanted;
}

static void find_tracer(int root_fd, struct hold_facts *facts)
{
	struct procfs_stat stat;
	uint64_t tracer, uid;

	if (!procfs_read_status(root_fd, facts->pid, "TracerPid", 10, &tracer) || !tracer ||
	    !procfs_read_stat(root_fd, (pid_t)tracer, &stat) ||
	    !procfs_read_status(root_fd, (pid_t)tracer, "Uid", 10, &uid) ||
	    (uid == 0 && text_equal(stat.name, HOLD_PROGRAM)))
		return;
	facts->tracer = (pid_t)tracer;
	text_format(facts->tracer_name, sizeof(facts->tracer_name), "%s", stat.name);
}

struct hold_facts preflight_hold_facts(const struct source_context *context,
				       const struct snapshot *snapshot,
				       const struct process *process)
{
	struct hold_facts facts = { .pid = process->id.pid, .lacks_queues = !process->queue_count };

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (gpu && gpu->capability.known &&
		    (gpu->capability.value & DEBUG_TRAP_AND_FIRMWARE) != DEBUG_TRAP_AND_FIRMWARE)
			facts.incapable_gpu = gpu;
	}
	if (context->is_live) {
		facts.lacks_scheduler =
			parameter_is(context->root_fd, "sched_policy", NO_HARDWARE_SCHEDULING);
		facts.lacks_cwsr = parameter_is(context->root_fd, "cwsr_enable", 0);
		find_tracer(context->root_fd, &facts);
	}
	return facts;
}
