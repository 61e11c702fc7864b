#ifndef QOS_DOCTOR_H
#define QOS_DOCTOR_H

#include "qos/check.h"
#include "qos/error.h"
#include "qos/settings.h"

struct doctor_request {
	const struct settings *settings;
	int pid;		    /* 0 for the node alone */
	const char *config_path;    /* NULL if there is no file */
	const char *config_problem; /* NULL if it is sound */
};

struct doctor_report {
	int schema;
	bool simulated;
	bool ok; /* no check failed */
	struct opt_int pid;
	struct check *checks;
	size_t check_count;
	struct arena *arena;
};

/* Attaches to nothing. Whatever goes wrong is a finding. */
struct doctor_report doctor_run(const struct doctor_request *request);
void doctor_report_free(struct doctor_report *report);

/* One line without its newline; release it with free(). */
char *doctor_report_to_json(const struct doctor_report *report);

#endif
