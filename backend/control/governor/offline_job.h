/* One offline job, and the governor's claim on it. */
#ifndef CONTROL_GOVERNOR_OFFLINE_JOB_H
#define CONTROL_GOVERNOR_OFFLINE_JOB_H

#include "control/actions/hold_plan.h"
#include "control/governor/backoff.h"
#include "control/governor/state.h"

enum ward_stage {
	WARD_FREE,
	WARD_ATTACHING,
	WARD_ATTACHED,
	WARD_LEAVING,
};

/* Why a job is left alone for a time. */
enum ward_pause {
	PAUSE_NONE,
	PAUSE_BRIEF,
	PAUSE_OPERATOR,
	PAUSE_SIGNALLED,
	PAUSE_BACKOFF,
};

struct ward {
	struct governor *governor;
	struct ward *next;
	/* As of the last snapshot: */
	struct process leader; /* with nothing but its id and launcher */
	struct job_title title;
	bool is_present, competes; /* with an online process for a GPU */
	const char *obstacle;	   /* to governing it; NULL if there is none */

	enum ward_stage stage;
	uint64_t claim;
	struct plan plan;
	int64_t min_run_ns, renewed_ns;
	bool asked_to_suspend, is_answered, suspended, resting;

	enum ward_pause pause;
	int64_t pause_end_ns;
	char pause_reason[400];
	struct backoff backoff;

	struct meter meter, watch; /* the second is as the first was when a watch began */
	int64_t metered_ns;
	bool is_starved; /* so much that its collectives may time out */
};

/* Claims @job, or pauses with the reason why it cannot. */
void ward_attach(struct ward *ward, const struct process *job);
void ward_detach(struct ward *ward);
/* Detaches too. @span_ns may be TIME_NEVER. */
void ward_pause(struct ward *ward, enum ward_pause pause, int64_t span_ns, const char *reason);
/* Pauses for an operator's resume. */
void ward_yield(struct ward *ward);
/* Passes on the policy's last decision. */
void ward_obey(struct ward *ward);
/* Brings its meters up to date and, with @renews, keeps its claim from lapsing. */
void ward_tend(struct ward *ward, bool renews);

#endif
