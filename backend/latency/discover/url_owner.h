/* Keeps the GPU processes behind one URL inferred online. For the sampler's thread. */
#ifndef LATENCY_DISCOVER_URL_OWNER_H
#define LATENCY_DISCOVER_URL_OWNER_H

#include "base/endpoint.h"
#include "snapshot/source.h"

struct control;

/* @origin must outlive it. */
struct url_owner *url_owner_new(const struct source_context *context, const char *origin);
void url_owner_free(struct url_owner *owner);

/* Also corrects the roles in @draft. Returns whether any of its processes is behind @peer. */
struct opt_bool url_owner_update(struct url_owner *owner, struct control *control,
				 const struct endpoint *peer, struct snapshot *draft,
				 const struct sample_request *round);

#endif
