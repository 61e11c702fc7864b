/*
 * The `selftest` command: it proves on the real GPU that suspending and resuming work, using
 * processes of its own, and measures what they cost.
 */
#ifndef QOS_SELFTEST_H
#define QOS_SELFTEST_H

#include "qos/check.h"
#include "qos/error.h"
#include "qos/settings.h"

struct selftest_request {
	const struct settings *settings;
	/*
	 * This is called before anything is touched, if other jobs have queues. To cancel the test,
	 * it sets @error and returns false.
	 */
	bool (*confirm)(void *context, const char *warning, struct error *error);
	/* This gets each result as soon as it is known. @check is valid only during the call. */
	void (*report)(void *context, const struct check *check);
	void *context;
};

/*
 * Runs the test on the main thread, and returns whether it passed. It installs handlers for SIGINT,
 * SIGTERM and SIGHUP, so that it can clean up.
 */
bool selftest_run(const struct selftest_request *request, struct error *error);

#endif
