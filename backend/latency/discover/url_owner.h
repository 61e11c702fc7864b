/*
 * Keeps track of which GPU processes serve one --latency URL, so that they count as the online
 * service without an --online rule and are never suspended. The search itself (listener_search.h)
 * reads /proc, which can block, so it runs on a worker. Only the sampler's thread may call these.
 */
#ifndef LATENCY_DISCOVER_URL_OWNER_H
#define LATENCY_DISCOVER_URL_OWNER_H

#include "base/endpoint.h"
#include "latency/store/listener.h"
#include "snapshot/source.h"

/* @source is the URL's name for the listener. It and @context must outlive the result. */
struct url_owner *url_owner_new(const struct source_context *context, const char *source);
/* Accepts NULL, and does not wait for a search that is running. */
void url_owner_free(struct url_owner *owner);

/*
 * Searches again if @peer or the processes of @draft have changed, or the last search is old, and
 * passes each result to @listener's servers_found(). @peer is the address that the URL led to; its
 * port is 0 until a server has been reached. Returns whether any process serves it, which is
 * unknown until a search has ended.
 */
struct opt_bool url_owner_update(struct url_owner *owner, const struct latency_listener *listener,
				 const struct endpoint *peer, struct snapshot *draft,
				 const struct sample_request *request);

#endif
