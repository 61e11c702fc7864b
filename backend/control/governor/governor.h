/*
 * The governor suspends and resumes offline jobs by itself, so that the online services meet their
 * SLOs. This is its interface to the rest of the program: it is told what each service is doing
 * (the signals), runs that service's policy, and asks the holders to carry out each decision.
 * docs/governor.md gives the rules.
 *
 * Unless its comment says otherwise, a function belongs to the control thread, and does no slow
 * work. Signals may be reported whether the governor is on or off.
 */
#ifndef CONTROL_GOVERNOR_GOVERNOR_H
#define CONTROL_GOVERNOR_GOVERNOR_H

#include <sys/queue.h>

#include "control/actions/control.h"
#include "control/governor/exclusions.h"
#include "control/governor/signals.h"

/* Returns a governor that is off. It fails on a bad --governor or --slo. */
struct governor *governor_open(struct control *control, struct error *error);
/* Ends all claims. Call this after the control thread has stopped, and before control is closed. */
void governor_close(struct governor *governor);
/* Turns it on if the settings and the run flags say so. Call this before the thread starts. */
bool governor_start(struct governor *governor, struct error *error);

/* Returns whether the governor could start with @settings. Any thread may call this. */
bool governor_check_settings(const struct governor *governor, const struct settings *settings,
			     struct error *error);
/*
 * Goes by @settings from the next snapshot on, and turns the governor on or off if they differ from
 * the former ones in that. No claim ends otherwise. @settings must be valid, and last until they
 * are replaced or @governor is closed.
 */
void governor_reconfigure(struct governor *governor, const struct settings *settings,
			  const char *who);

/*
 * Returns the source that fills in snapshot->governor, and the governor's part of each service:
 * always in the daemon, and elsewhere once the governor has been on. There may be only one.
 */
struct source *governor_source_open(struct governor *governor);

/* Has the governor go through the newest snapshot. The sampler calls it after control_observe(). */
void governor_observe(struct governor *governor);

/* Callbacks for a part that opens and closes with the governor. Either may be NULL. */
struct governor_watcher {
	/* If this returns false, the governor stays off. */
	bool (*starting)(void *context, struct error *error);
	/* This is also called if a later watcher's starting() failed. */
	void (*stopped)(void *context);
	void *context;
	STAILQ_ENTRY(governor_watcher) link;
};

/* Adds @watcher, which the caller keeps. They are called in that order, but not at the close. */
void governor_watch(struct governor *governor, struct governor_watcher *watcher);

/*
 * Turns the governor on or off, and logs that @who did. With a @pid other than 0, this applies to
 * that process's job alone. Turning it on also ends the pause and the exclusion of that job, or of
 * every job.
 */
bool governor_switch(struct governor *governor, bool on, pid_t pid, const char *who,
		     struct error *error);
/* Queues ACTION_GOVERNOR_ON or ACTION_GOVERNOR_OFF, from any thread. The outcome is an event. */
void governor_act(struct governor *governor, const struct action *action);
/* Reports that an operator has resumed the job of @pid, or with 0 every job. */
void governor_note_resume(struct governor *governor, pid_t pid);
bool governor_is_on(const struct governor *governor);
/* Returns a copy, in @arena, of the status that was last published. It is never NULL. */
struct governor_status *governor_status(const struct governor *governor, struct arena *arena);
/* Sets the governor's part of each service in @draft from that status. */
void governor_describe_services(const struct governor *governor, struct snapshot *draft);

/* Returns the processes that are turned off. The list lasts until the next call of the governor. */
const struct exclusions *governor_exclusions(const struct governor *governor);
/* Empties that list, and keeps every job ungoverned until the saved one has been restored. */
void governor_await_exclusions(struct governor *governor);
void governor_restore_exclusions(struct governor *governor, const struct exclusions *saved);
/* Takes a process that has exited off that list. */
void governor_forget_exclusion(struct governor *governor, struct process_id id);

/*
 * Reports a connection to the gate from process @pid, which is 0 if that is unknown. The gate is a
 * signal for a service while it has a client that counts for that service.
 */
struct governor_client *governor_client_open(struct governor *governor, pid_t pid);
/* Reports the end of that connection. End its requests and cancel its waits first. */
void governor_client_close(struct governor_client *client);

/* One service's own latency source at the gate (see GATE_SOURCE_PREFIX). */
struct gate_source {
	const char *name; /* it lasts until the loop goes on */
	int64_t in_flight;
};
/* Gives each such source that the client's latencies belong in. Start with *@place at 0. */
bool governor_client_next_source(const struct governor_client *client, size_t *place,
				 struct gate_source *source);

/*
 * Reports a @step that has just been recorded in @request. If that calls for a suspend, it is sent
 * to the holders of every attached job before this returns, even while a renewal or a resume is
 * unanswered. A job that is still being attached is suspended as soon as that is done.
 */
void governor_report_request(struct governor_client *client, const struct request_progress *request,
			     enum request_step step, int64_t now_ns);

/* A request that waits for the GPU. Its owner sets `done` and `context`, and zeroes the rest. */
struct governor_waiter {
	/*
	 * @refusal is NULL if the offline queues are off the GPU, and otherwise says why they are
	 * not. The callback must not add or cancel another waiter.
	 */
	void (*done)(void *context, const char *refusal);
	void *context;
	struct governor_client *client; /* NULL unless it is waiting */
	int64_t deadline_ns;
	TAILQ_ENTRY(governor_waiter) link;
};

/*
 * Waits for the suspend that a REQUEST_BEGIN has caused. done() is called once, perhaps before this
 * returns. If the suspend is still under way one second after this call, the waiter is refused.
 */
void governor_wait(struct governor_client *client, struct governor_waiter *waiter);
/* Makes sure that done() is not called. It does nothing to a waiter that is not waiting. */
void governor_cancel_wait(struct governor_waiter *waiter);

/* Reports a successful scrape of the server @source. Any thread may call this. */
void governor_report_scrape(struct governor *governor, const char *source,
			    struct scrape_counts counts);
/* Returns how often it wants scrapes of @source, or TIME_NEVER. Any thread may call this. */
int64_t governor_scrape_interval_ns(const struct governor *governor, const char *source);

#endif
