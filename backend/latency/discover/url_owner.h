/* Keeps the GPU processes behind one URL inferred online. For the sampler's thread. */
#ifndef LATENCY_DISCOVER_URL_OWNER_H
#define LATENCY_DISCOVER_URL_OWNER_H

#include "base/endpoint.h"
#include "snapshot/source.h"

struct control;

/* @origin must outlive it. */
struct locator *locator_new(const struct source_context *context, const char *origin);
void locator_free(struct locator *locator);

/* Also corrects the roles in @draft. Returns whether any of its processes is behind @peer. */
struct opt_bool locator_update(struct locator *locator, struct control *control,
			       const struct endpoint *peer, struct snapshot *draft,
			       const struct round *round);

#endif
