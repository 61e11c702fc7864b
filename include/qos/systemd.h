/* What a daemon owes its supervisor: a log, and word that it is ready and alive. Neither blocks. */
#ifndef QOS_SYSTEMD_H
#define QOS_SYSTEMD_H

#include "qos/snapshot.h"

/* Lines go to @fd from a thread of their own. Those that find no room are counted and dropped. */
struct stderr_log *stderr_log_open(int fd, bool is_simulated, struct error *error);
/* Gives a slow reader a second to catch up. */
void stderr_log_close(struct stderr_log *logbook);

void stderr_log_event(struct stderr_log *logbook, const struct event *event);
PRINTF_LIKE(4)
void stderr_log_printf(struct stderr_log *logbook, enum event_level level, const char *kind,
		       const char *format, ...);

/* Sends lines such as "READY=1" to systemd, if it started us. */
PRINTF_LIKE(1) void sd_notify_send(const char *format, ...);
/* How often systemd should hear "WATCHDOG=1"; TIME_NEVER if it did not ask. */
int64_t sd_notify_watchdog_interval_ns(void);

#endif
