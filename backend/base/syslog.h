/*
 * Sends lines to the system log without ever blocking. syslog(3) waits while the logger's queue is
 * full, and a held job would wait with it, so such lines are dropped here. Without /dev/log, as in
 * a container, the lines go to journald's socket in /run.
 */
#ifndef BASE_SYSLOG_H
#define BASE_SYSLOG_H

#include <syslog.h>

#include "qos/text.h"

/* Logs one line with the facility LOG_DAEMON. Any thread may call this. */
PRINTF_LIKE(2)
void syslog_send(int priority, const char *format, ...);

#endif
