/* What a daemon owes its supervisor: a log, and word that it is ready and alive. Neither blocks. */
#ifndef QOS_SYSTEMD_H
#define QOS_SYSTEMD_H

#include "qos/snapshot.h"

/* Lines go to @fd from a thread of their own. Those that find no room are counted and dropped. */
struct logbook *logbook_open(int fd, bool is_simulated, struct error *error);
/* Gives a slow reader a second to catch up. */
void logbook_close(struct logbook *logbook);

void logbook_event(struct logbook *logbook, const struct event *event);
PRINTF_LIKE(4)
void logbook_note(struct logbook *logbook, enum event_level level, const char *kind,
		  const char *format, ...);

/* Sends lines such as "READY=1" to systemd, if it started us. */
PRINTF_LIKE(1) void notify_send(const char *format, ...);
/* How often systemd should hear "WATCHDOG=1"; TIME_NEVER if it did not ask. */
int64_t notify_watchdog_interval_ns(void);

#endif
