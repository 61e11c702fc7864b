/*
 * Copies the configuration file into memory for a reload. The reading happens on a thread that can
 * be left behind, so that a file system that hangs does not stop the sampler.
 */
#ifndef MONITOR_CONFIG_COPY_H
#define MONITOR_CONFIG_COPY_H

#include "qos/error.h"

/* Returns a descriptor from which the copy can be read, or -1. It waits a few seconds at most. */
int config_copy_open(const char *path, struct error *error);

#endif
