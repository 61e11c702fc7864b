/*
 * Reads the last minutes of the recording that `serve` is making, so that a console's charts do not
 * start empty.
 */
#ifndef QOS_RECENT_PAST_H
#define QOS_RECENT_PAST_H

#include "qos/settings.h"
#include "qos/snapshot.h"

/*
 * Passes to @add, oldest first, the snapshots of this node since @since_ms. It passes none if the
 * recording cannot be read, or not within a second or two.
 */
void recent_past_read(const struct settings *settings, int64_t since_ms,
		      void (*add)(void *context, const struct snapshot *snapshot), void *context);

#endif
