/*
 * What `serve` needs in order to run as a service: a log of events on stderr, and messages that
 * tell systemd that it is ready and alive. A stuck reader blocks neither. Use a log from one
 * thread only.
 */
#ifndef QOS_SYSTEMD_H
#define QOS_SYSTEMD_H

#include "qos/snapshot.h"

/*
 * Opens a log whose lines a thread of its own writes to @fd. If @fd is not being read, lines are
 * dropped, and a later line says how many.
 */
struct stderr_log *stderr_log_open(int fd, bool is_simulated, struct error *error);
/* Writes the lines that still wait, but gives up after a second. */
void stderr_log_close(struct stderr_log *logbook);

/* Logs @event as "TIME LEVEL KIND: TEXT". */
void stderr_log_event(struct stderr_log *logbook, const struct event *event);
/* Logs a line of the same form, with the present time. */
PRINTF_LIKE(4)
void stderr_log_printf(struct stderr_log *logbook, enum event_level level, const char *kind,
		       const char *format, ...);

/* Sends lines such as "READY=1" to systemd, if it started us. */
PRINTF_LIKE(1) void sd_notify_send(const char *format, ...);
/* Returns how often to send "WATCHDOG=1", or TIME_NEVER if systemd does not expect it. */
int64_t sd_notify_watchdog_interval_ns(void);

#endif
