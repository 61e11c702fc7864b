/* The running backend: snapshots come out and actions go in. For use by one thread. */
#ifndef QOS_MONITOR_H
#define QOS_MONITOR_H

#include "qos/action.h"
#include "qos/clock.h"
#include "qos/settings.h"
#include "qos/snapshot.h"

enum monitor_mode {
	MONITOR_CONSOLE, /* never waits long for a source; publishes its roles */
	MONITOR_SERVE,	 /* likewise, and governs unless told not to */
	MONITOR_REPORT,	 /* waits for every source, so that the first snapshot is whole */
	MONITOR_ACT,	 /* for commands that hold: no rates, MQDs, sensors or latency */
	MONITOR_RESCUE,	 /* for resume: only who the GPU processes are, and their holds */
};

/* Costly data that is read more often, or only, while it is on screen. */
enum detail {
	DETAIL_MQDS = 1 << 0,
	DETAIL_HQDS = 1 << 1,
	DETAIL_WORDS = 1 << 2, /* of the inspected process's MQDs */
	DETAIL_PORTS = 1 << 3, /* their GID, netdev and MTU */
};

/* @settings and @clock must outlive it. */
struct monitor *monitor_open(const struct settings *settings, enum monitor_mode mode,
			     const struct clock *clock, struct error *error);
/* Ends this program's claims. Never waits for a read that hangs. */
void monitor_close(struct monitor *monitor);

/* Takes a snapshot on the calling thread. Not after monitor_start(). */
const struct snapshot *monitor_sample(struct monitor *monitor);
/* Likewise, but only for rates to start from: it is not recorded, and takes no events. */
void monitor_warm_up(struct monitor *monitor);
/* Waits for the recording, if there is one, and says whether it has every snapshot. */
bool monitor_flush(struct monitor *monitor, struct error *error);

/*
 * Samples in the background: at each refresh, and soon after each event. Returns a descriptor that
 * is readable while monitor_next_snapshot() has something. No event is lost to a slow taker.
 */
int monitor_start(struct monitor *monitor);
/* The next snapshot or NULL. Release it, like that of monitor_sample(). */
const struct snapshot *monitor_next_snapshot(struct monitor *monitor);

void monitor_set_detail(struct monitor *monitor, unsigned details, pid_t inspected);

/* Returns at once. */
void monitor_act(struct monitor *monitor, const struct action *action);

#endif
