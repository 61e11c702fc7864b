#include "control/actions/hold_plan.h"

#include "control/actions/preflight_facts.h"
#include "qos/memory.h"

bool control_check_caller(const struct control *control, struct error *error)
{
	struct caller_facts facts =
		preflight_caller_facts(control->context, control->holders != NULL);

	return preflight_check_caller(&facts, error);
}

const struct process *control_find_process(const struct control *control, struct process_id target,
					   struct error *error)
{
	struct target_facts facts =
		preflight_target_facts(control->context, control->snapshot, target);

	return preflight_check_target(&facts, error)
		       ? snapshot_process(control->snapshot, target.pid)
		       : NULL;
}

static bool check_role(struct control *control, const struct process *target,
		       const struct process *rank, struct error *error)
{
	struct role_decision verdict = roles_decide(control->roles, rank);

	if (verdict.role == ROLE_ONLINE && rank == target)
		return error_set(error, STATUS_REFUSED,
				 "it is online (%s), and online work is never held; choose another "
				 "process, or change its role",
				 verdict.reason);
	if (verdict.role == ROLE_ONLINE)
		return error_set(error, STATUS_REFUSED,
				 "%s of the same job is online (%s) and would stall; start them "
				 "under separate launchers, or change its role",
				 job_title(rank, 1).text, verdict.reason);
	if (verdict.is_undecided)
		return error_set(error, STATUS_REFUSED,
				 "the command or user of process %d has not been read yet, so it "
				 "may be online; try again",
				 rank->id.pid);
	return true;
}

static bool check_hold(const struct control *control, const struct process *rank,
		       struct error *error)
{
	struct hold_facts facts = preflight_hold_facts(control->context, control->snapshot, rank);

	return preflight_check_hold(&facts, error);
}

static bool add_rank(const struct control *control, struct hold_plan *plan,
		     const struct process *rank, struct error *error)
{
	if (plan->count == HOLDERS_MAX_PROCESSES)
		return error_set(error, STATUS_REFUSED,
				 "the job has more than %d GPU processes; hold some with --only",
				 HOLDERS_MAX_PROCESSES);
	plan->processes[plan->count++] = rank->id;
	return check_hold(control, rank, error);
}

bool hold_plan_make(struct control *control, const struct action *action, struct hold_plan *plan,
		    struct error *error)
{
	const struct snapshot *snapshot = control->snapshot;
	const struct process *target = control_find_process(control, action->target, error);

	if (!target || !roles_refresh(control->roles, error) ||
	    !check_role(control, target, target, error))
		return false;
	*plan = (struct hold_plan){ .pid = target->id.pid };
	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!job_includes(target, rank))
			continue;
		if (!check_role(control, target, rank, error))
			return false;
		/* A launcher or a data loader may have opened the GPU without using it. */
		if (rank->queue_count && (rank == target || !action->only) &&
		    !add_rank(control, plan, rank, error))
			return false;
	}
	if (!plan->count)
		return check_hold(control, target, error);
	if (!action->confirmed && roles_decide(control->roles, target).role != ROLE_OFFLINE)
		return error_set(error, STATUS_REFUSED,
				 "it has no role; confirm the hold, or mark it offline");
	plan->title = job_title(target, plan->count + !target->queue_count);
	plan->stalls_peers = job_has_connected_qps(snapshot, target);
	plan->may_stall_peers = plan->stalls_peers || snapshot->rdma.qps_incomplete;
	return job_hold_limit(snapshot, target, control->context->settings, &plan->limit_ns, error);
}
