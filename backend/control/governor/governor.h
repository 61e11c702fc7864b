/*
 * Suspends and resumes offline jobs by itself, going by the best signal that it is given.
 * Unless a comment says otherwise, calls belong to the control loop's thread. Signals may be
 * reported whether it is on or off.
 */
#ifndef CONTROL_GOVERNOR_GOVERNOR_H
#define CONTROL_GOVERNOR_GOVERNOR_H

#include <sys/queue.h>

#include "control/actions/control.h"
#include "control/governor/signals.h"

/* It starts off. Fails on a bad --governor or --slo. */
struct governor *governor_open(struct control *control, struct error *error);
/* After the loop's thread has stopped, and before control is closed. */
void governor_close(struct governor *governor);
/* Turns it on if the settings and the mode say so. Before the loop's thread starts. */
bool governor_start(struct governor *governor, struct error *error);

/* Fills in snapshot->governor once it has been on, and leaves it alone until then. */
struct source *governor_source_open(struct governor *governor);

/* From any thread, after each control_observe(). */
void governor_observe(struct governor *governor);

/* For what must come and go with the governor. Lives in its owner; either call may be NULL. */
struct governor_watcher {
	bool (*starting)(void *context, struct error *error); /* false keeps it off */
	void (*stopped)(void *context); /* also when a later watcher kept it off */
	void *context;
	STAILQ_ENTRY(governor_watcher) link;
};

/* Watchers are called in the order in which they came, and never by governor_close(). */
void governor_watch(struct governor *governor, struct governor_watcher *watcher);

/*
 * Steering, which is logged with @who. With a @pid other than 0 it is about that process's job
 * alone, which stays off until it is turned on. On without a pid also takes back every job.
 */
bool governor_switch(struct governor *governor, bool on, pid_t pid, const char *who,
		     struct error *error);
/* An operator has resumed that process's job, or with 0 every job. */
void governor_note_resume(struct governor *governor, pid_t pid);
bool governor_is_on(const struct governor *governor);
/* From any thread. Never NULL. */
struct governor_status *governor_status(const struct governor *governor, struct arena *arena);
/* From any thread: ACTION_GOVERNOR_ON or ACTION_GOVERNOR_OFF. The outcome is an event. */
void governor_act(struct governor *governor, const struct action *action);

/* The gate is a signal while a client is connected. End its requests before the last leaves. */
void governor_gate_connected(struct governor *governor, bool has_clients);
/*
 * @request lives in the caller from its REQUEST_BEGIN to its REQUEST_END or REQUEST_LAPSED.
 * A suspend is on its way to the holders before this returns.
 */
void governor_report_request(struct governor *governor, const struct request_progress *request,
			     enum request_step step, int64_t now_ns);

/* Lives in its owner, who sets the first two members and zeroes the rest. */
struct governor_waiter {
	/* @refusal is NULL if the offline queues are off the GPU, or else a line of ASCII. */
	void (*done)(void *context, const char *refusal);
	void *context;
	struct governor *governor;
	int64_t deadline_ns;
	TAILQ_ENTRY(governor_waiter) link;
};

/* After a REQUEST_BEGIN. Calls done once, within a second, and perhaps before it returns. */
void governor_wait(struct governor *governor, struct governor_waiter *waiter);
/* Safe for one that is not waiting. */
void governor_cancel_wait(struct governor_waiter *waiter);

/* From any thread, after each scrape that succeeded. @source tells servers apart. */
void governor_report_scrape(struct governor *governor, const char *source,
			    struct scrape_counts counts);
/* From any thread: how often it wants them, or TIME_NEVER while it has no use for them. */
int64_t governor_scrape_interval_ns(const struct governor *governor);

#endif
