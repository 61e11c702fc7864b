/* One offline job, and the governor's claim on it. */
#ifndef CONTROL_GOVERNOR_OFFLINE_JOB_H
#define CONTROL_GOVERNOR_OFFLINE_JOB_H

#include "control/actions/hold_plan.h"
#include "control/governor/backoff.h"
#include "control/governor/state.h"

enum job_stage {
	JOB_DETACHED,
	JOB_PLANNING,
	JOB_ATTACHING,
	JOB_ATTACHED,
	JOB_LEAVING,
};

/* Why a job is left alone for a time. */
enum job_pause {
	PAUSE_NONE,
	PAUSE_BRIEF,
	PAUSE_OPERATOR,
	PAUSE_SIGNALLED,
	PAUSE_BACKOFF,
};

struct offline_job {
	struct governor *governor;
	TAILQ_ENTRY(offline_job) link;
	/* As of the last snapshot: */
	struct process leader; /* with nothing but its id and launcher */
	struct job_title title;
	bool is_present, competes; /* with an online process for a GPU */
	const char *obstacle;	   /* to governing it; NULL if there is none */

	enum job_stage stage;
	struct planner_task *plan_request;
	uint64_t claim;
	struct hold_plan plan;
	int64_t min_run_ns, renewed_ns;
	bool asked_to_suspend, is_answered, suspended, in_min_run;

	enum job_pause pause;
	int64_t pause_end_ns;
	char pause_reason[400];
	struct backoff backoff;

	struct held_time meter, watch; /* the second is as the first was when a watch began */
	int64_t metered_ns;
	bool is_starved; /* so much that its collectives may time out */
};

static inline bool offline_job_has_claim(const struct offline_job *job)
{
	return job->stage != JOB_DETACHED && job->stage != JOB_PLANNING;
}

void offline_job_free(struct offline_job *job);
/* Claims @job, or pauses with the reason why it cannot. */
void offline_job_attach(struct offline_job *job);
void offline_job_detach(struct offline_job *job);
/* Detaches too. @span_ns may be TIME_NEVER. */
void offline_job_pause(struct offline_job *job, enum job_pause pause, int64_t span_ns,
		       const char *reason);
/* Pauses for an operator's resume. */
void offline_job_pause_for_operator(struct offline_job *job);
/* Passes on the policy's last decision. */
void offline_job_apply_decision(struct offline_job *job);
/* Brings its meters up to date and, with @renews, keeps its claim from lapsing. */
void offline_job_tick(struct offline_job *job, bool renews);

#endif
