/* Lines for syslog, which are dropped rather than waited for. */
#ifndef BASE_LOGGER_H
#define BASE_LOGGER_H

#include <syslog.h>

#include "qos/text.h"

/* From any thread. The facility is daemon. */
PRINTF_LIKE(2)
void logger_send(int priority, const char *format, ...);

#endif
