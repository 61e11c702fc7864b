/*
 * The governor's part of a snapshot. The governor suspends and resumes offline jobs automatically
 * to protect the online service; this says what it is doing and why. A toggle is one suspend or
 * resume. Counters run from the start of the program.
 */
#ifndef QOS_GOVERNOR_H
#define QOS_GOVERNOR_H

#include <stddef.h>

#include "qos/error.h"
#include "qos/optional.h"

enum governor_state {
	GOVERNOR_OFF,
	GOVERNOR_WAITING,     /* on, but it has no signal or no job to govern */
	GOVERNOR_RUNNING,     /* it lets the offline jobs run */
	GOVERNOR_HOLDING,     /* it keeps the offline jobs suspended */
	GOVERNOR_BACKING_OFF, /* after failures, it leaves every job alone for a while */
};
extern const struct enum_names governor_state_names;

/* An offline job, whether governed or not. */
struct governed_job {
	int pid; /* its first rank */
	const char *title;
	bool governed;
	const char *reason;	      /* why it is not governed; otherwise a remark, or NULL */
	struct opt_real kept_percent; /* the share of the time in which it was left to run */
};

/* A cumulative bucket, as in Prometheus: it counts the toggles that took at most le_us. */
struct toggle_bucket {
	int64_t le_us, count;
};

struct governor_status {
	const char *policy; /* as asked for, or "off" */
	const char *acting; /* the policy that the present signal allows; NULL if none */
	enum governor_state state;
	const char *reason;
	const char *alarm; /* NULL unless the operator should look */
	int pid;	   /* of the program that runs it */
	bool dry_run;
	struct opt_int in_flight; /* requests that the online service is working on */
	/* kept_percent and toggles_per_s cover the last half minute or so. */
	struct opt_real kept_percent, toggles_per_s;
	struct opt_real toggle_ms;    /* a running mean */
	int64_t governed_ms, held_ms; /* summed over jobs */
	int64_t toggles, toggle_sum_us, failures;
	struct toggle_bucket *toggle_buckets;
	size_t toggle_bucket_count;
	struct governed_job *jobs;
	size_t job_count;
};

/* Returns whether @text is a valid value of --governor. */
bool governor_check_policy(const char *text, struct error *error);

#endif
