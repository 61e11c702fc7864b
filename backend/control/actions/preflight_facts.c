#include "control/actions/preflight_facts.h"

#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "hold/protocol/holder_identity.h"
#include "node/kfd/suspend_guard.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The value of amdgpu's sched_policy under which no queue can be suspended. */
#define NO_HARDWARE_SCHEDULING 2
/* The bits of a KFD node's capability that say that its driver and firmware allow debugging. */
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

const struct process *preflight_find_target(const struct source_context *context,
					    const struct snapshot *snapshot,
					    struct process_id target, struct error *error)
{
	struct target_facts facts = preflight_target_facts(context, snapshot, target);

	return preflight_check_target(&facts, error) ? snapshot_process(snapshot, target.pid)
						     : NULL;
}

static bool module_parameter_is(int root_fd, const char *name, uint64_t wanted)
{
	uint64_t value;

	return files_read_u64(root_fd, &value, "sys/module/amdgpu/parameters/%s", name) &&
	       value == wanted;
}

static void find_foreign_tracer(int root_fd, struct hold_facts *facts)
{
	struct procfs_stat stat;

	if (holder_identity_find_tracer(root_fd, facts->pid, &stat) != TRACER_FOREIGN)
		return;
	facts->tracer = stat.id.pid;
	text_format(facts->tracer_name, sizeof(facts->tracer_name), "%s", stat.name);
}

static struct hold_outcome find_hazard(int root_fd, const struct process *process)
{
	struct suspend_guard guard;

	suspend_guard_init(&guard, root_fd, process->id.pid);
	guard.trusts_holder = true;
	struct hold_outcome outcome = suspend_guard_check(&guard);

	suspend_guard_free(&guard);
	return outcome;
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
		facts.lacks_scheduler = module_parameter_is(context->root_fd, "sched_policy",
							    NO_HARDWARE_SCHEDULING);
		facts.lacks_cwsr = module_parameter_is(context->root_fd, "cwsr_enable", 0);
		find_foreign_tracer(context->root_fd, &facts);
		facts.hazard = find_hazard(context->root_fd, process);
	}
	return facts;
}
