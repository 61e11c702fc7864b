/*
 * Matches the entries of rls (runlists) and hqds (hardware slots) to the queues of the process
 * table. Neither file has queue ids, so the key is the doorbell offset, which is unique on a GPU.
 * All of this runs on the sampler, and reads no file.
 */
#ifndef NODE_KFD_JOIN_H
#define NODE_KFD_JOIN_H

#include "node/kfd/kfd_state.h"

/* Adds to the topology the GPUs that only the dumps or the queues name. */
void join_gpus(struct kfd_state *kfd);

/* Sets whether each queue is runnable, and where its indices are if its MQD has not told. */
void join_runlists(struct kfd_state *kfd);

/*
 * Finds the queue in each hardware slot. A compute queue without an MQD gets its ring's address
 * from the slot. Under MES, the scheduler that has no runlist, this also sets in_runlist.
 */
void join_slots(struct kfd_state *kfd);

/* Returns whether a queue is stuck under MES, where only hqds can tell why. */
bool join_needs_slots(const struct kfd_state *kfd);

#endif
