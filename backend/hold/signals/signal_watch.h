/*
 * Counts the signals that are sent to one process, without tracing it. A holder must know when its
 * job is told to end, because the job then needs its queues to shut down.
 *
 * A small BPF program on the kernel's signal_generate tracepoint does the counting. That tracepoint
 * fires as a signal is sent, so it does not matter which thread takes the signal, or whether it is
 * blocked or taken by sigwait(). One program serves all CPUs, so a watch costs two descriptors and
 * a few pages on any machine. It needs the kernel's BTF, and CAP_BPF with CAP_PERFMON, or
 * CAP_SYS_ADMIN.
 */
#ifndef HOLD_SIGNALS_SIGNAL_WATCH_H
#define HOLD_SIGNALS_SIGNAL_WATCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "qos/error.h"

#define SIGNAL_WATCH_LAST_SIGNAL 64
/* A set of signals has the layout of the masks in /proc/PID/status. */
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* A zeroed one is closed. */
struct signal_watch {
	bool is_open;
	int map_fd, link_fd;
	uint32_t seen[SIGNAL_WATCH_LAST_SIGNAL + 1]; /* the counts at the last read */
};

/* Starts to watch @pid, which is a pid of the host's namespace. */
bool signal_watch_open(struct signal_watch *watch, pid_t pid, struct error *error);

/*
 * Returns the set of signals that were sent since the last call. Those that the kernel dropped at
 * once because the process ignores them are left out. A closed watch returns the empty set.
 */
uint64_t signal_watch_read(struct signal_watch *watch);

void signal_watch_close(struct signal_watch *watch);

#endif
