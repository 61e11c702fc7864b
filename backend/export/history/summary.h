/*
 * One line of the history: how the services and the held jobs fared over a stretch of time, and the
 * events of that time. This is a stored format, which gputop-qos-json(7) describes. Members may be
 * added; any other change needs a new HISTORY_VERSION.
 */
#ifndef EXPORT_HISTORY_SUMMARY_H
#define EXPORT_HISTORY_SUMMARY_H

#include "qos/snapshot.h"
#include "snapshot/schema.h"

#define HISTORY_VERSION 1
/* Every line that we write starts with this. */
#define HISTORY_LINE_START "{\"history\":"

/* One SLO of one latency source. */
struct summary_objective {
	const char *source;
	enum metric metric;
	const char *objective; /* "p99<80ms" */
	/* These count the requests that could be compared with the limit, and those within it. */
	struct opt_real requests, within;
	struct opt_real worst_ms; /* the highest value that the percentile had */
};

struct summary_service {
	const char *name;
	int64_t measured_ms; /* the time in which its SLOs were known to be met or missed */
	int64_t missed_ms;
	/* The first miss began and the last one ended this long before the summary's time. */
	struct opt_int missed_from_ms, missed_to_ms;
	struct summary_objective *objectives;
	size_t objective_count;
};

/* The time for which one claimant held a job. */
struct summary_hold {
	const char *by, *kind;
	int64_t held_ms;
};

struct summary_job {
	const char *job; /* its label, or "pid:N" */
	const char *user, *name;
	int pid;
	int64_t governed_ms;
	struct summary_hold *holds;
	size_t hold_count;
};

/* A zeroed one is empty. */
struct summary {
	int history;	     /* the version of the format */
	int64_t time_ms;     /* when the stretch ended, since 1970 */
	int64_t duration_ms; /* by the monotonic clock; 0 on a line that has only events */
	const char *host;
	bool simulated;
	struct summary_service *services;
	size_t service_count;
	struct summary_job *jobs; /* only those that were held or governed */
	size_t job_count;
	struct event *events;
	size_t event_count;

	struct arena arena;
};
extern const struct schema summary_schema;

/* Returns one line of JSON without a newline; release it with free(). */
char *summary_to_json(struct summary *summary);
/* Fills in an empty @summary from such a line. Clear it afterwards, also on failure. */
bool summary_from_json(struct summary *summary, const char *text, size_t length,
		       struct error *error);
/* Releases its memory, and leaves it empty. */
void summary_clear(struct summary *summary);

#endif
