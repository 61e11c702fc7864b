/*
 * The backend of the `suspend` and `resume` commands. Each call blocks until its work is done, and
 * returns the command's exit status.
 */
#ifndef QOS_ONESHOT_H
#define QOS_ONESHOT_H

#include "qos/settings.h"
#include "qos/snapshot.h"

struct oneshot_request {
	const struct settings *settings;
	char **targets; /* the operands, as they were typed: pids and matches */
	size_t target_count;
	/* This is called for each event. A failure before any action is returned as the error
	 * instead. */
	void (*report)(void *context, const struct event *event);
	/* Under --json this is called once, at the end, with a line that tells the whole outcome.
	 */
	void (*report_json)(const char *json);
	void *context;
};

/*
 * Holds every job or none. Without @program, the holds outlive us until their deadlines. With it,
 * they last while it runs, and its exit status is returned unless a hold ended before it did.
 * Under --dry-run it only makes the checks, and reports what it would hold.
 */
int oneshot_suspend(const struct oneshot_request *request, char **program, struct error *error);

/* Resumes the jobs, or every job if none is named. One bad target does not keep the rest held. */
int oneshot_resume(const struct oneshot_request *request, struct error *error);

#endif
