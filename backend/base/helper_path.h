#ifndef BASE_HELPER_PATH_H
#define BASE_HELPER_PATH_H

#include <limits.h>

#include "qos/error.h"

/*
 * Finds one of our helper programs beside the running binary or in the compiled-in folder. The
 * environment has no say, since we run as root.
 */
bool helper_path(const char *name, char path[PATH_MAX], struct error *error);

#endif
