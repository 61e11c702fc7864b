/* The MATCH of --online and --offline. */
#ifndef QOS_MATCH_H
#define QOS_MATCH_H

#include "qos/error.h"

/* It also refuses a list, which would match nothing and leave a service unprotected in silence. */
bool match_check(const char *text, struct error *error);

#endif
