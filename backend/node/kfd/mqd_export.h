/* A descriptor's way into a snapshot. qos/queue.h has the way back. */
#ifndef NODE_KFD_MQD_EXPORT_H
#define NODE_KFD_MQD_EXPORT_H

#include "base/arena.h"
#include "node/kfd/mqd_decode.h"

struct mqd *mqd_export(struct arena *arena, const struct decoded_mqd *descriptor, int64_t now_ns,
		       bool with_words);

#endif
