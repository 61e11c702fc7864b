/* The MATCH of --online and --offline. */
#ifndef QOS_MATCH_H
#define QOS_MATCH_H

#include "qos/error.h"

bool match_check(const char *text, struct error *error);

#endif
