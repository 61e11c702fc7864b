/* Adds up summaries into a report, for the part of each that lies in the report's period. */
#ifndef TOOLS_REPORT_TOTALS_H
#define TOOLS_REPORT_TOTALS_H

#include "export/history/summary.h"
#include "qos/report.h"

/* Zero it, and set `request`. report_free() releases it, by way of its `report`. */
struct report_totals {
	struct report report;
	const struct report_request *request;
	struct arena arena;
	/* These tsearch() trees hold the services and the jobs until totals_finish(). */
	void *service_tree, *job_tree;
	struct service_total **services;
	struct report_job **jobs;
	size_t service_count, job_count;
};

/* Adds the services and the jobs of @summary, but not its events. */
void totals_add_summary(struct report_totals *totals, const struct summary *summary);
void totals_add_event(struct report_totals *totals, const struct event *event);
/* Completes totals->report. Nothing may be added afterwards. */
void totals_finish(struct report_totals *totals);

/*
 * These do that work for the services, in service_totals.c, and for the jobs and users, in
 * job_totals.c. @share is the part of the summary that lies in the period.
 */
void service_totals_add(struct report_totals *totals, const struct summary *summary, double share);
void service_totals_finish(struct report_totals *totals);
void job_totals_add(struct report_totals *totals, const struct summary *summary, double share);
void job_totals_finish(struct report_totals *totals);

/* Rows beyond LIMIT_REPORT_ROWS are added up under this name. */
#define REPORT_OTHERS "(others)"

static inline void totals_add_ms(struct opt_real *seconds, double ms)
{
	*seconds = known_real(seconds->value + ms / 1000);
}

/* Empties a tsearch() tree whose items belong to the arena. */
void totals_clear_tree(void **tree);

#endif
