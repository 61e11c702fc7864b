#include "control/actions/role_change.h"

#include <string.h>

#include "control/actions/control_private.h"
#include "control/actions/job.h"
#include "control/actions/preflight_facts.h"
#include "qos/memory.h"
#include "snapshot/events.h"

struct set_role_task {
	struct planner_task task;
	struct control *control; /* not for use on the planner thread */
	struct action action;
	bool is_done;
	struct error error;	/* if it is not done */
	struct job_title title; /* of what was changed */
	enum role new_role;	/* as all the rules together decide it */
};

struct infer_task {
	struct planner_task task;
	struct control *control; /* not for use on the planner thread */
	const char *origin;
	size_t count;
	struct process_id processes[];
};

static void set_role(struct planner_task *task, const struct planner_input *input)
{
	struct set_role_task *self = CONTAINER_OF(task, struct set_role_task, task);
	const struct action *action = &self->action;
	const struct process *job = preflight_find_target(&input->context, input->snapshot,
							  action->target, &self->error);
	size_t ranks = 1;

	if (!job || !roles_refresh(input->roles, &self->error) ||
	    !roles_set(input->roles, job, action->role, &self->error))
		return;
	for_each(rank, input->snapshot->processes, input->snapshot->process_count) {
		if (action->only || rank == job || !process_in_same_job(job, rank))
			continue;
		if (!roles_set(input->roles, rank, action->role, &self->error))
			return;
		ranks++;
	}
	self->is_done = true;
	self->title = job_title(job, ranks);
	self->new_role = roles_decide(input->roles, job).role;
}

static void report_role(struct planner_task *task, const struct planner_input *input)
{
	struct set_role_task *self = CONTAINER_OF(task, struct set_role_task, task);
	pid_t pid = self->action.target.pid;

	(void)input;
	if (self->is_done)
		audit_event(&self->control->audit, EVENT_INFO, "role", pid,
			    "the role of %s is now %s", self->title.text,
			    enum_word(&role_names, self->new_role));
	else
		control_report_failure(self->control, "set the role of", pid, &self->error);
}

void role_change_request(struct control *control, const struct action *action)
{
	struct set_role_task *self = memory_alloc(1, sizeof(*self));

	self->task = (struct planner_task){ .run = set_role, .finish = report_role };
	self->control = control;
	self->action = *action;
	planner_add(control->planner, &self->task);
}

static void infer_online(struct planner_task *task, const struct planner_input *input)
{
	const struct infer_task *self = CONTAINER_OF(task, struct infer_task, task);

	roles_infer(input->roles, self->origin, self->processes, self->count);
}

/* The governor learns of roles from snapshots, so the next one is brought forward. */
static void request_snapshot(struct planner_task *task, const struct planner_input *input)
{
	(void)input;
	events_wake(CONTAINER_OF(task, struct infer_task, task)->control->context->events);
}

void control_infer_online(struct control *control, const char *origin,
			  const struct process_id *processes, size_t count)
{
	struct infer_task *self = memory_alloc(1, sizeof(*self) + count * sizeof(*processes));

	self->task = (struct planner_task){ .run = infer_online, .finish = request_snapshot };
	self->control = control;
	self->origin = origin;
	self->count = count;
	if (count)
		memcpy(self->processes, processes, count * sizeof(*processes));
	planner_add(control->planner, &self->task);
}
