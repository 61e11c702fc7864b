/* Shows another program's governor and latency as if they were ours, and passes on `g`. */
#ifndef CONTROL_ADMIN_FOLLOWER_H
#define CONTROL_ADMIN_FOLLOWER_H

#include "control/admin/admin_client.h"
#include "snapshot/source.h"

/* It runs after our own governor and latency, and does nothing while nobody else has the seat. */
struct source *follower_open(const struct source_context *context);

/* From any thread. The outcome is an event. */
void follower_forward(struct source *source, const struct admin_request *request);

#endif
