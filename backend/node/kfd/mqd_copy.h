/* A descriptor's way into a snapshot. qos/queue.h has the way back. */
#ifndef KFD_MQD_COPY_H
#define KFD_MQD_COPY_H

#include "kfd/mqd.h"
#include "util/arena.h"

struct mqd *mqd_copy_publish(struct arena *arena, const struct descriptor *descriptor,
			     int64_t now_ns, bool with_words);

#endif
