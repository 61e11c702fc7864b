/*
 * The command `status`: a summary of the node's services, holds, governor and alarms, for an
 * operator who has just logged in and for a monitoring check. The code is in backend/tools/status/.
 */
#ifndef QOS_STATUS_H
#define QOS_STATUS_H

#include "qos/settings.h"
#include "qos/snapshot.h"
#include "qos/strbuf.h"

enum node_health {
	HEALTH_OK,
	HEALTH_ALARM,	/* there is at least one alarm */
	HEALTH_UNKNOWN, /* there is none, but this user cannot see the governor */
};
extern const struct enum_names node_health_names;

struct held_job {
	int pid; /* of its first rank */
	const char *name, *user, *job;
	int ranks; /* those that are held */
	struct hold hold;
};

/* It points into its snapshot. The members but the last two are the keys of `status --json`. */
struct status_report {
	int schema;
	int64_t time_ms;
	const char *host;
	bool simulated;
	enum node_health state;
	const char *unknown; /* why the governor and the holds are unknown, or NULL */
	struct governor_status *governor;
	struct service *services;
	size_t service_count;
	struct held_job *holds;
	size_t hold_count;
	const char **alarms; /* each is "cause; fix" where there is a fix */
	size_t alarm_count;

	const struct snapshot *snapshot;
	struct arena *arena;
};

/*
 * Asks `serve`, which leaves the driver alone, and samples the node only if that fails. It can
 * block for seconds. After a success, call status_report_free().
 */
bool status_report_make(const struct settings *settings, struct status_report *report,
			struct error *error);
/* Makes the report of @snapshot, to which it takes a reference. @serve_problem may be NULL. */
struct status_report status_report_of(const struct snapshot *snapshot, const char *serve_problem);
void status_report_free(struct status_report *report);

/* Returns one line without a newline, which the caller frees. */
char *status_report_to_json(const struct status_report *report);
/* Returns the SLO as the configuration spells it: "p99<80ms", or "ttft:p99<300ms". */
struct strbuf status_name_objective(enum metric metric, const struct slo_status *slo);

#endif
