/*
 * A snapshot source that shows another program's governor and latencies as if they were ours, and
 * forwards the operator's on and off to it. It asks over the admin socket, on a worker thread, so
 * that a stopped program cannot hang ours. While no other program has the governor lock, it does
 * nothing.
 */
#ifndef CONTROL_ADMIN_FOLLOWER_H
#define CONTROL_ADMIN_FOLLOWER_H

#include "control/admin/admin_client.h"
#include "snapshot/source.h"

/*
 * The source must run after those of our own governor and latency, whose data it replaces or joins.
 */
struct source *follower_open(const struct source_context *context);

/* Queues @request for the next sampling pass, from any thread. The outcome is an event. */
void follower_forward(struct source *source, const struct admin_request *request);

#endif
