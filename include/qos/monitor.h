/*
 * The running backend, as the commands see it: snapshots come out and actions go in. One thread
 * opens a monitor, and makes every call on it.
 */
#ifndef QOS_MONITOR_H
#define QOS_MONITOR_H

#include "qos/action.h"
#include "qos/clock.h"
#include "qos/detail.h"
#include "qos/reload.h"
#include "qos/settings.h"
#include "qos/snapshot.h"

/* What the monitor is opened for. The table in monitor/wiring.c says what follows from each. */
enum monitor_mode {
	MONITOR_CONSOLE, /* the interactive screen */
	MONITOR_SERVE,	 /* the daemon, which runs the node's governor */
	MONITOR_REPORT,	 /* commands that print snapshots, and so wait for every source */
	MONITOR_ACT,	 /* commands that hold a job, and read only what a hold depends on */
	MONITOR_RESCUE,	 /* `resume`, which reads only the GPU processes and their holds */
	MONITOR_PANIC,	 /* `resume --all`, which does not even look up their names */
};

/* Starts the control thread. @settings and @clock must outlive the monitor. */
struct monitor *monitor_open(const struct settings *settings, enum monitor_mode mode,
			     const struct clock *clock, struct error *error);
/* Opens a monitor for MONITOR_SERVE that can be reloaded. @reader's context must outlive it. */
struct monitor *monitor_open_serve(const struct settings *settings,
				   const struct settings_reader *reader, const struct clock *clock,
				   struct error *error);
/* Stops the threads and ends this program's holds. It never waits for a read that hangs. */
void monitor_close(struct monitor *monitor);
/*
 * Closes the monitor, and then passes to @report, oldest first, every event that the caller has not
 * fetched in a snapshot. That includes the events of the closing itself.
 */
void monitor_close_with_events(struct monitor *monitor,
			       void (*report)(void *context, const struct event *event),
			       void *context);

/* Returns whether this program runs the node's one governor, which a demo's never is. */
bool monitor_has_governor_lock(const struct monitor *monitor);

/* Takes a snapshot on the calling thread; the caller releases it. Not after monitor_start(). */
const struct snapshot *monitor_sample(struct monitor *monitor);
/*
 * Samples once on the calling thread, only so that the next snapshot has rates. Nothing is
 * recorded, and the events stay queued for that next snapshot.
 */
void monitor_warm_up(struct monitor *monitor);
/* Waits for the recording, if there is one, and returns whether it has every snapshot. */
bool monitor_flush(struct monitor *monitor, struct error *error);

/*
 * Starts sampling in the background: at each refresh, and soon after each event. Returns a
 * descriptor that is readable while monitor_next_snapshot() has something. A caller that is slow
 * to fetch snapshots loses no event.
 */
int monitor_start(struct monitor *monitor);
/* Returns the snapshot that is waiting, which the caller releases, or NULL if there is none. */
const struct snapshot *monitor_next_snapshot(struct monitor *monitor);

/* Says which costly data is on screen, as bits of enum detail, and which process is inspected. */
void monitor_set_detail(struct monitor *monitor, unsigned details, pid_t inspected);

/*
 * Watches those processes, as DETAIL_KERNELS does one. From then on demand, share and kernels cover
 * all the time since the next sample. @pids must outlive the monitor. Not after monitor_start().
 */
void monitor_watch_kernels(struct monitor *monitor, const pid_t *pids, size_t count);

/* Queues an action and returns at once. The outcome is an event in a later snapshot. */
void monitor_act(struct monitor *monitor, const struct action *action);
/* Queues a reload by the operator @who, after monitor_open_serve(). The outcome is an event. */
void monitor_reload(struct monitor *monitor, const char *who);

#endif
