/* Locates our installed helper programs, such as gputop-qos-hold, so that they can be started. */
#ifndef BASE_HELPER_PATH_H
#define BASE_HELPER_PATH_H

#include <limits.h>

#include "qos/error.h"

/*
 * Looks for @name beside the running binary, and then in the folder that was compiled in
 * (LIBEXECDIR). PATH and the rest of the environment are ignored, since we run as root.
 */
bool helper_path(const char *name, char path[PATH_MAX], struct error *error);

#endif
