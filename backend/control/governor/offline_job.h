/*
 * One offline job as the governor sees it. To govern the job, the governor attaches to it: it gets
 * a hold plan, and places a claim with the job's holders. The claim then stays, and is toggled
 * between suspended and running as the policy decides. After a failure or an operator's resume, the
 * job is paused, which means that the governor leaves it running for a time.
 *
 * It all runs on the control thread, and none of it waits for the planner or the holders.
 */
#ifndef CONTROL_GOVERNOR_OFFLINE_JOB_H
#define CONTROL_GOVERNOR_OFFLINE_JOB_H

#include "control/actions/hold_plan.h"
#include "control/governor/backoff.h"
#include "control/governor/escapes.h"
#include "control/governor/state.h"

enum job_stage {
	JOB_DETACHED,
	JOB_PLANNING,  /* the planner is checking the job, which has not been touched */
	JOB_ATTACHING, /* the holders are placing the claim */
	JOB_ATTACHED,
	JOB_LEAVING, /* the holders are ending the claim */
};

/* Why a job is left alone for a time. */
enum job_pause {
	PAUSE_NONE,
	PAUSE_BRIEF,	 /* its claim ended or failed, and will be tried again soon */
	PAUSE_OPERATOR,	 /* an operator resumed it, or turned the governor off for it */
	PAUSE_SIGNALLED, /* it was asked to end, and may be writing a checkpoint */
	PAUSE_BACKOFF,	 /* it has failed repeatedly */
	PAUSE_REFUSED,	 /* see enum job_refusal */
};

/* What keeps a job from being held, through all its pauses and until a new try gets past it. */
enum job_refusal {
	REFUSAL_NONE,
	REFUSAL_TRACED,	 /* a debugger has it */
	REFUSAL_LASTING, /* the driver cannot suspend it, or not safely */
};

struct offline_job {
	struct governor *governor;
	TAILQ_ENTRY(offline_job) link;

	/* job_list.c sets this group from the last snapshot. */
	struct process leader; /* its first rank, of which only id and launcher_pid are set */
	struct job_title title;
	bool is_present;      /* the snapshot has it, as an offline job with queues */
	struct gpu_set gpus;  /* on which its ranks have queues */
	const char *obstacle; /* why it must not be governed, or NULL */

	enum job_stage stage;
	struct planner_task *plan_request; /* valid in JOB_PLANNING */
	uint64_t claim;			   /* the claim's id at the holders */
	struct hold_plan plan;
	int64_t min_run_ns, renewed_ns;
	int grace; /* this and release_signals are as the settings were when it was claimed */
	uint64_t release_signals;
	bool asked_to_suspend;	    /* what the holders were last asked for */
	bool is_confirmed;	    /* they have reported that they did it */
	bool suspended, in_min_run; /* as they last reported */

	enum job_pause pause;
	int64_t pause_end_ns;
	char pause_reason[400];
	struct backoff backoff;
	enum job_refusal refusal; /* `pause_reason` has the words for it */
	int refusal_doublings;	  /* of the pause after a holder's lasting refusal */
	struct escapes signal_escapes, tracer_escapes;
	int last_signal; /* by which it escaped */
	/* When a dry run may next log a resume (index 0), and a suspend (index 1). */
	int64_t next_dry_run_log_ns[2];
	unsigned alarm; /* the enum alarm_kind that is raised for it */
	bool has_warned_of_left_running;

	struct held_time times;
	int64_t counted_until_ns; /* the time up to which `times` has counted */
	/* This is `times` as it stood at the start of the current 5-minute starvation check. */
	struct held_time starvation_baseline;
	bool is_starved; /* it has run so little that its collective operations may time out */
};

/* Returns whether the holders have, or are placing or ending, a claim. A dry run only pretends. */
static inline bool offline_job_has_claim(const struct offline_job *job)
{
	return job->stage != JOB_DETACHED && job->stage != JOB_PLANNING;
}

/* Returns whether the operator expects the job to be governed, whether or not it is. */
static inline bool offline_job_should_be_governed(const struct offline_job *job)
{
	return job->is_present && !job->obstacle && job->pause != PAUSE_OPERATOR;
}

static inline bool offline_job_is_backing_off(const struct offline_job *job)
{
	return offline_job_should_be_governed(job) && job->stage != JOB_ATTACHED && !job->refusal &&
	       job->backoff.strikes >= BACKOFF_STRIKES;
}

/* Starts to attach to a detached job. If that fails, the job is paused with the reason. */
void offline_job_attach(struct offline_job *job);
/* Cancels the plan or ends the claim, whichever there is, so that the job runs. */
void offline_job_detach(struct offline_job *job);
/* Ends its plan or its claim without any further callback, and frees @job. */
void offline_job_free(struct offline_job *job);

/* Detaches, and leaves the job alone for @span_ns, which may be TIME_NEVER. */
void offline_job_pause(struct offline_job *job, enum job_pause pause, int64_t span_ns,
		       const char *reason);
/* Pauses for ten minutes, because an operator has resumed the job. */
void offline_job_pause_for_operator(struct offline_job *job);

/* Has an attached job suspended if any service on its GPUs needs that, and otherwise resumed. */
void offline_job_apply_decision(struct offline_job *job);
/* Counts the time that has passed and, with @renews, keeps the claim from lapsing. */
void offline_job_tick(struct offline_job *job, bool renews);

#endif
