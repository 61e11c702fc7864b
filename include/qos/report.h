/*
 * What `report` says about a period: how each service met its SLOs, how long each job was held, and
 * what the alarms were. It is added up from the history or from a recording in one pass, in memory
 * that does not depend on the length of the period.
 */
#ifndef QOS_REPORT_H
#define QOS_REPORT_H

#include "qos/settings.h"
#include "qos/snapshot.h"

/* The report keeps this many of each service's misses, and of each kind of alarm. */
#define REPORT_MISSES 100
#define REPORT_ALARM_EXAMPLES 5

struct report_objective {
	const char *source;
	enum metric metric;
	const char *objective;
	struct opt_real attainment_percent, worst_ms;
	double requests, within; /* the sums behind the attainment */
};

/* A stretch of time in which an SLO was missed, with no break of a minute or more. */
struct report_miss {
	int64_t from_ms, to_ms;
	struct opt_real missed_seconds;
};

struct report_service {
	const char *name;
	struct opt_real attainment_percent; /* that of its worst objective */
	struct opt_real measured_seconds, missed_seconds;
	struct report_objective *objectives;
	size_t objective_count;
	int64_t miss_total;	    /* how many misses there were */
	struct report_miss *misses; /* the longest of them, in order of time */
	size_t miss_count;
};

struct report_hold {
	const char *by, *kind;
	struct opt_real held_seconds;
};

struct report_job {
	const char *job, *user, *name;
	int pid;
	struct opt_real held_seconds, governed_seconds;
	struct report_hold *holds;
	size_t hold_count;
};

struct report_user {
	const char *user;
	int jobs;
	struct opt_real held_seconds, governed_seconds;
};

/* All warnings and errors of one kind, or all verdicts on holds. */
struct report_alarm {
	const char *kind;
	int64_t count;
	struct event *latest; /* the oldest first */
	size_t latest_count;
};

struct report {
	int schema;
	const char *host;
	bool simulated;
	/* These are the first and the last moment of the period about which anything is known. */
	struct opt_int from_ms, to_ms;
	const char *from, *to; /* the same in RFC 3339 */
	struct opt_real covered_seconds;
	struct report_service *services; /* by name */
	size_t service_count;
	struct report_job *jobs; /* the longest held first */
	size_t job_count;
	struct report_user *users; /* the longest held first */
	size_t user_count;
	struct report_alarm *alarms;
	size_t alarm_count;
	int64_t damaged_lines;
	const char *damage; /* where the first of them is, and what is wrong with it */
};

struct report_request {
	const char *path; /* a history, a recording, or "-" for standard input */
	int64_t since_ms, until_ms;
	/* This is called for each event of the period, in the order of the files. It may be NULL.
	 */
	void (*handle_event)(void *context, const struct event *event);
	void *context;
};

/* Returns where `serve` keeps its history under @settings. Release it with free(). */
char *report_default_path(const struct settings *settings);

/* Returns NULL, with @error set, if the file cannot be read or is of another kind. */
struct report *report_build(const struct report_request *request, struct error *error);
void report_free(struct report *report);

/* These return one line of JSON, which for a report lacks `events`. Release it with free(). */
char *report_to_json(const struct report *report);
char *report_event_to_json(const struct event *event);

#endif
