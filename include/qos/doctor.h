/*
 * The `doctor` command: it checks whether this node, and optionally some jobs, is ready for
 * suspending, and says how to fix what is not.
 */
#ifndef QOS_DOCTOR_H
#define QOS_DOCTOR_H

#include "qos/check.h"
#include "qos/error.h"
#include "qos/settings.h"

struct doctor_request {
	const struct settings *settings;
	const char *target;	    /* the pid or MATCH of the jobs to check too, or NULL */
	const char *config_path;    /* NULL if there is no file */
	const char *config_problem; /* why the file cannot be used, or NULL */
};

struct doctor_report {
	int schema; /* the version of the JSON */
	bool simulated;
	bool ok;	    /* no check failed */
	struct opt_int pid; /* of the first job */
	struct check *checks;
	size_t check_count;
	struct arena *arena;
};

/*
 * Runs every check, without attaching to any process. It fails only on a target that is malformed,
 * or a match that fits nothing. Whatever else goes wrong becomes a finding in the report.
 */
bool doctor_run(const struct doctor_request *request, struct doctor_report *report,
		struct error *error);
void doctor_report_free(struct doctor_report *report);

/* Returns one line without a newline, which the caller frees. */
char *doctor_report_to_json(const struct doctor_report *report);

#endif
