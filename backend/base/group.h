/* Looks up the group that an option names, for the sockets that a group may connect to. */
#ifndef BASE_GROUP_H
#define BASE_GROUP_H

#include <sys/types.h>

#include "qos/error.h"

/* @text is a name or a number. A name can wait for a directory server, so this is for start-up. */
bool group_find(const char *text, gid_t *group, struct error *error);

#endif
