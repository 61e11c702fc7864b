/* Holds for one-shot commands. Each call blocks, and returns the exit status. */
#ifndef QOS_ONESHOT_H
#define QOS_ONESHOT_H

#include "qos/settings.h"
#include "qos/snapshot.h"

struct oneshot_request {
	const struct settings *settings;
	char **pids; /* as typed */
	size_t pid_count;
	/* Gets each outcome. What fails before there is one goes into the error instead. */
	void (*report)(void *context, const struct event *event);
	void *context;
};

/*
 * Holds every job or none. Without @program the holds stand until their deadlines. With it they
 * last while it runs, as the user behind sudo, and its status is passed on unless one ended first.
 */
int oneshot_suspend(const struct oneshot_request *request, char **program, struct error *error);

/* With no pids, resumes all. One bad pid does not keep the other jobs held. */
int oneshot_resume(const struct oneshot_request *request, struct error *error);

#endif
