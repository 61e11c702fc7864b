/* Turns what the readers know into a snapshot's GPUs and processes. */
#ifndef NODE_KFD_KFD_PUBLISH_H
#define NODE_KFD_KFD_PUBLISH_H

#include "node/kfd/kfd_state.h"

/* Also notes in the census since when each process is in its state. */
void kfd_publish(struct snapshot *draft, struct kfd_state *kfd);

#endif
