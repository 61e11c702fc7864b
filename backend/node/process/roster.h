/*
 * Lists the GPU processes and nothing else of them. It takes no lock of the driver's, so it
 * answers while a GPU hangs.
 */
#ifndef IDENTITY_ROSTER_H
#define IDENTITY_ROSTER_H

#include "source/source.h"

#define ROSTER_SOURCE "roster"

struct source *roster_source_open(const struct source_context *context);

#endif
