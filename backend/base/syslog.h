/* Lines for syslog, which are dropped rather than waited for. */
#ifndef BASE_SYSLOG_H
#define BASE_SYSLOG_H

#include <syslog.h>

#include "qos/text.h"

/* From any thread. The facility is daemon. */
PRINTF_LIKE(2)
void syslog_send(int priority, const char *format, ...);

#endif
