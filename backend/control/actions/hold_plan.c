#include "control/actions/hold_plan.h"

#include "control/actions/control_private.h"
#include "control/actions/preflight_facts.h"
#include "qos/memory.h"
#include "qos/units.h"

/*
 * A plan is made again if the role rules change meanwhile, up to this many times in all. The last
 * plan is then used even if its rules are out of date. If the job has become online, the next
 * snapshot ends the hold.
 */
#define MAX_ATTEMPTS 3

struct plan_task {
	struct planner_task task;
	struct control *control; /* not for use on the planner thread */
	struct action action;
	hold_plan_done_fn *done;
	void *context;
	struct hold_plan_result result;
};

/* Refuses if @rank, a process of the same job as @target, is online or may yet turn out to be. */
static bool check_role(const struct role_decision *decision, const struct process *target,
		       const struct process *rank, struct error *error)
{
	if (decision->role == ROLE_ONLINE && decision->can_be_overridden)
		return error_set(
			error, STATUS_REFUSED,
			"%s is online (%s), and stays so for its life; if that match was a "
			"mistake, give --offline pid:%d",
			rank == target ? "it" : job_title(rank, 1).text, decision->reason,
			rank->id.pid);
	if (decision->role == ROLE_ONLINE && rank == target)
		return error_set(error, STATUS_REFUSED,
				 "it is online (%s), and online work is never held; choose another "
				 "process, or change its role",
				 decision->reason);
	if (decision->role == ROLE_ONLINE)
		return error_set(error, STATUS_REFUSED,
				 "%s of the same job is online (%s) and would stall; start them "
				 "under separate launchers, or change its role",
				 job_title(rank, 1).text, decision->reason);
	if (decision->is_undecided)
		return error_set(error, STATUS_REFUSED,
				 "the command or user of process %d has not been read yet, so it "
				 "may be online; try again",
				 rank->id.pid);
	return true;
}

static bool check_can_suspend(const struct planner_input *input, const struct process *rank,
			      struct hold_plan_result *result)
{
	struct hold_facts facts = preflight_hold_facts(&input->context, input->snapshot, rank);

	result->cause = preflight_hold_cause(&facts);
	return preflight_check_hold(&facts, &result->error);
}

static bool add_rank(const struct planner_input *input, const struct process *rank,
		     struct hold_plan_result *result)
{
	struct hold_plan *plan = &result->plan;

	if (plan->count == HOLDERS_MAX_PROCESSES)
		return error_set(&result->error, STATUS_REFUSED,
				 "the job has more than %d GPU processes; hold some with --only",
				 HOLDERS_MAX_PROCESSES);
	plan->processes[plan->count++] = rank->id;
	return check_can_suspend(input, rank, result);
}

/* Checks every process of @target's job, and fills in all of the plan but its limit. */
static bool plan_job(const struct planner_input *input, const struct rule_set *rules,
		     const struct action *action, const struct process *target,
		     struct hold_plan_result *result)
{
	struct hold_plan *plan = &result->plan;
	struct error *error = &result->error;
	const struct snapshot *snapshot = input->snapshot;
	struct role_decision of_target = rule_set_decide(rules, target);

	if (!check_role(&of_target, target, target, error))
		return false;
	*plan = (struct hold_plan){ .pid = target->id.pid, .roles_version = rules->version };
	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!process_in_same_job(target, rank))
			continue;
		struct role_decision decision =
			rank == target ? of_target : rule_set_decide(rules, rank);

		if (!check_role(&decision, target, rank, error))
			return false;
		/* A launcher or a data loader may have opened the GPU without using it. */
		if (rank->queue_count && (rank == target || !action->only) &&
		    !add_rank(input, rank, result))
			return false;
	}
	/*
	 * No rank was added, so the target has no GPU queues. check_can_suspend() refuses such a
	 * process, and words the error.
	 */
	if (!plan->count)
		return check_can_suspend(input, target, result);
	if (!action->confirmed && of_target.role != ROLE_OFFLINE)
		return error_set(error, STATUS_REFUSED,
				 "it has no role; confirm the hold, or mark it offline");
	plan->title = job_title(target, plan->count + !target->queue_count);
	plan->has_several_ranks = job_has_several_ranks(snapshot, target);
	plan->stalls_peers = job_has_connected_qps(snapshot, target);
	plan->may_stall_peers = plan->stalls_peers || snapshot->rdma.qps_incomplete;
	return true;
}

/* This is the part that runs on the planner thread. */
static void make_plan(struct planner_task *task, const struct planner_input *input)
{
	struct plan_task *self = CONTAINER_OF(task, struct plan_task, task);
	struct hold_plan_result *result = &self->result;
	const struct process *target = preflight_find_target(&input->context, input->snapshot,
							     self->action.target, &result->error);

	result->is_target_gone = !target;
	if (!target || !roles_refresh(input->roles, &result->error))
		return;
	/* If the rules change while a slow regex runs, the job may have become online. */
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		struct rule_set *rules = roles_current_set(input->roles);

		result->is_allowed = plan_job(input, rules, &self->action, target, result);
		rule_set_release(rules);
		if (!result->is_allowed ||
		    result->plan.roles_version == roles_version(input->roles))
			return;
	}
}

/*
 * Gives an allowed plan its time limit, or turns it into a refusal if job_hold_limit() refuses.
 * This reads the settings, so it runs on the control thread: a planner thread that is stuck at exit
 * is left running after the settings are freed.
 */
static void set_limit_or_refuse(struct plan_task *self, const struct snapshot *snapshot)
{
	struct hold_plan_result *result = &self->result;

	if (result->is_allowed)
		result->is_allowed = job_hold_limit(
			snapshot, snapshot_process(snapshot, result->plan.pid),
			self->control->context->settings, &result->plan.limit_ns, &result->error);
}

static void deliver_plan(struct planner_task *task, const struct planner_input *input)
{
	struct plan_task *self = CONTAINER_OF(task, struct plan_task, task);

	set_limit_or_refuse(self, input->snapshot);
	self->done(self->context, &self->result);
}

static struct plan_task *new_plan_task(struct control *control, const struct action *action)
{
	struct plan_task *self = memory_alloc(1, sizeof(*self));

	self->task.run = make_plan;
	self->control = control;
	self->action = *action;
	return self;
}

struct planner_task *hold_plan_request(struct control *control, const struct action *action,
				       hold_plan_done_fn *done, void *context)
{
	struct plan_task *self = new_plan_task(control, action);

	self->task.finish = deliver_plan;
	self->done = done;
	self->context = context;
	planner_add(control->planner, &self->task);
	return &self->task;
}

void hold_plan_cancel(struct control *control, struct planner_task *request)
{
	planner_cancel(control->planner, request);
}

struct strbuf hold_plan_format_limit(const struct hold_plan *plan)
{
	if (plan->limit_ns == HOLD_NO_LIMIT)
		return strbuf_format("with no limit");
	return strbuf_format("for up to %s", units_duration(plan->limit_ns).text);
}

static void log_refusal(const struct control *control, pid_t pid, const char *reason)
{
	audit_syslog(&control->audit, EVENT_ERROR,
		     strbuf_format("refused to act on %d: %s", pid, reason).text);
}

/* Logs the reason that the planner has found for a refusal by the console. */
static void log_refusal_with_reason(struct planner_task *task, const struct planner_input *input)
{
	struct plan_task *self = CONTAINER_OF(task, struct plan_task, task);

	set_limit_or_refuse(self, input->snapshot);
	/*
	 * If the plan allows the hold, the role has changed since the console refused it. The log
	 * then gives the console's reason, which is that the target was online.
	 */
	log_refusal(self->control, self->action.target.pid,
		    self->result.is_allowed ? "it was online" : self->result.error.text);
}

/*
 * Logs the console's refusal if the operator quits before the planner has found the exact reason.
 * The console's own reason, that the target was online, is logged instead.
 */
static void log_refusal_at_exit(struct planner_task *task)
{
	const struct plan_task *self = CONTAINER_OF(task, struct plan_task, task);

	log_refusal(self->control, self->action.target.pid, "it was online");
}

void hold_plan_log_refusal(struct control *control, const struct action *action)
{
	struct error error;

	if (!control_check_caller(control, &error)) {
		log_refusal(control, action->target.pid, error.text);
		return;
	}
	struct plan_task *self = new_plan_task(control, action);

	self->task.finish = log_refusal_with_reason;
	self->task.abort = log_refusal_at_exit;
	planner_add(control->planner, &self->task);
}
