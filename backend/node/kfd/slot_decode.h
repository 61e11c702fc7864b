/*
 * Decodes the registers of one compute slot from `hqds`: which ring it runs, and how much work
 * waits there. These are pure functions, which join.c and kfd_publish.c call.
 */
#ifndef NODE_KFD_SLOT_DECODE_H
#define NODE_KFD_SLOT_DECODE_H

#include "node/kfd/hqds_parse.h"
#include "node/kfd/mqd_decode.h"
#include "qos/gpu.h"

struct queue_ring slot_decode_ring(const struct hqd *slot);

/* Returns the slot as a snapshot shows it. */
struct gpu_slot slot_decode(const struct hqd *slot);

#endif
