/* Converts between a signal's number and its name, as --release-on takes it and alarms show it. */
#ifndef QOS_SIGNAL_NAME_H
#define QOS_SIGNAL_NAME_H

#include "qos/error.h"
#include "qos/strbuf.h"

/* Linux numbers its signals from 1 to this. */
#define SIGNAL_LAST 64

/*
 * Parses a number, or a name such as USR1, sigusr1 or RTMIN+2. It refuses KILL and STOP, since a
 * process cannot handle those.
 */
bool signal_name_parse(const char *text, int *number, struct error *error);

/* Returns "SIGUSR1" or "SIGRTMIN+2", or "signal 32" for one that has no name. */
struct strbuf signal_name_format(int number);

#endif
