#ifndef QOS_SELFTEST_H
#define QOS_SELFTEST_H

#include "qos/check.h"
#include "qos/error.h"
#include "qos/settings.h"

struct selftest_request {
	const struct settings *settings;
	/* Called before anything is touched, if other jobs have queues. A refusal sets @error. */
	bool (*confirm)(void *context, const char *warning, struct error *error);
	/* Gets each line as soon as it is known; it lasts for the call. */
	void (*report)(void *context, const struct check *check);
	void *context;
};

/* Suspends and resumes a GPU process of its own. Catches the signals that ask us to end. */
bool selftest_run(const struct selftest_request *request, struct error *error);

#endif
