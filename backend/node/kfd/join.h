/* Ties what rls and hqds say to the queues of the census. A doorbell is unique on its GPU. */
#ifndef NODE_KFD_JOIN_H
#define NODE_KFD_JOIN_H

#include "node/kfd/kfd_state.h"

/* Adds to the topology the GPUs that only the dumps or the queues name. */
void join_gpus(struct kfd_state *kfd);

/* Sets whether each queue is runnable, and where its indices are if no descriptor has told. */
void join_runlists(struct kfd_state *kfd);

/*
 * Finds the owner of each hardware slot. A compute queue gets its ring from there if it has no
 * descriptor, and under MES whether it is scheduled.
 */
void join_slots(struct kfd_state *kfd);

/* Whether only the slots can tell why some queue makes no progress. */
bool join_needs_slots(const struct kfd_state *kfd);

#endif
