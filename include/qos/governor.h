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
	/* The governor is switched off, and suspends nothing. */
	GOVERNOR_OFF,
	/* It is on, but has no job to govern or no signal of how busy the online service is. */
	GOVERNOR_WAITING,
	/* It governs offline jobs, and lets them run at present. */
	GOVERNOR_RUNNING,
	/* It governs offline jobs, and keeps them suspended at present. */
	GOVERNOR_HOLDING,
	/* It governs no job, and waits before it tries again on a job for which it has failed. */
	GOVERNOR_BACKING_OFF,
};
extern const struct enum_names governor_state_names;

/* An offline job, whether governed or not. */
struct governed_job {
	int pid; /* its first rank */
	const char *title;
	/* The governor has attached to the job, and so suspends and resumes it as needed. */
	bool governed;
	const char *reason; /* why it is not governed; otherwise a remark, or NULL */
	/* This is the share of its recent governed time in which the job was left to run. */
	struct opt_real kept_percent;
	struct opt_int held_ms; /* how long the governor has held it in all */
};

/* A cumulative bucket, as in Prometheus: it counts the toggles that took at most le_us. */
struct toggle_bucket {
	int64_t le_us, count;
};

struct governor_status {
	const char *policy; /* as asked for, or "off" */
	/*
	 * This names the policy that decides at present. It can differ from `policy`, because each
	 * policy needs its own signal, such as reports from the gate or scrapes. It is NULL if no
	 * policy can act.
	 */
	const char *acting;
	enum governor_state state;
	const char *reason;
	const char *alarm; /* NULL unless the operator should look */
	int pid;	   /* of the program that runs it */
	bool dry_run;
	struct opt_int in_flight; /* requests that the online service is working on */
	/*
	 * kept_percent is the share of the governed time in which the jobs were left to run, so 100
	 * means that they were never suspended. Both values cover the last half minute or so.
	 */
	struct opt_real kept_percent, toggles_per_s;
	/* This is the mean time that a recent suspend or resume took. */
	struct opt_real toggle_ms;
	/* These are the time spent governed and the suspended part of it, summed over jobs. */
	int64_t governed_ms, held_ms;
	int64_t toggles, toggle_sum_us, failures;
	struct toggle_bucket *toggle_buckets;
	size_t toggle_bucket_count;
	struct governed_job *jobs;
	size_t job_count;
};

/* Returns whether @text is a valid value of --governor. */
bool governor_check_policy(const char *text, struct error *error);

#endif
