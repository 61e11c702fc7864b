/*
 * Writes what the KFD source knows into a snapshot: the GPUs, the processes with their queues and
 * states, and on request the runlists and hardware slots. It runs on the sampler.
 */
#ifndef NODE_KFD_KFD_PUBLISH_H
#define NODE_KFD_KFD_PUBLISH_H

#include "node/kfd/kfd_state.h"

/* Fills @draft. It also notes in the process table since when each process is in its state. */
void kfd_publish(struct snapshot *draft, struct kfd_state *kfd);

#endif
