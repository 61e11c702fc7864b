/*
 * Turns the wish to hold a process into a plan for a claim on its whole job, or into a refusal. A
 * plan reads the node's roles afresh, so that nothing is held that has just been marked online.
 * That can be slow, so it is made on the planner thread. Making a plan does not touch the job.
 */
#ifndef CONTROL_ACTIONS_HOLD_PLAN_H
#define CONTROL_ACTIONS_HOLD_PLAN_H

#include "control/actions/control.h"
#include "control/actions/job.h"
#include "qos/strbuf.h"

struct planner_task;

struct hold_plan {
	pid_t pid; /* the process that was named */
	struct job_title title;
	struct process_id processes[HOLDERS_MAX_PROCESSES]; /* the ranks to hold */
	size_t count;
	int64_t limit_ns;	/* how long a manual hold lasts */
	bool has_several_ranks; /* on this node or on others */
	bool stalls_peers;	/* the job has connected RDMA queue pairs */
	bool may_stall_peers;	/* it has those, or its queue pairs are unknown */
	uint64_t roles_version; /* of the rules by which no rank is online */
};

struct hold_plan_result {
	bool is_allowed;
	struct hold_plan plan; /* if it is allowed */
	struct error error;    /* if it is not */
	enum hold_cause cause; /* of an error that is a tracer or a hazard; otherwise HOLD_OK */
	bool is_target_gone; /* the error is that the target is not, or no longer, a GPU process */
};

/* Returns "for up to 30 s", or "with no limit". */
struct strbuf hold_plan_format_limit(const struct hold_plan *plan);

/* Gets the result on the control thread. @result lasts only for the call. */
typedef void hold_plan_done_fn(void *context, const struct hold_plan_result *result);

/*
 * Asks for a plan for @action's target. @done is called once, and never before this returns. The
 * returned handle is valid until then. Both functions belong to the control thread.
 */
struct planner_task *hold_plan_request(struct control *control, const struct action *action,
				       hold_plan_done_fn *done, void *context);
/* Withdraws a request whose @done has not been called, so that it never is. */
void hold_plan_cancel(struct control *control, struct planner_task *request);

/*
 * Writes to syslog why @action, which the console has refused by itself, is not allowed. Call it on
 * the control thread. The line is usually written later, on the same thread, once the planner
 * thread has found the reason.
 */
void hold_plan_log_refusal(struct control *control, const struct action *action);

#endif
