/* Ties what rls and hqds say to the queues of the census. A doorbell is unique on its GPU. */
#ifndef KFD_JOIN_H
#define KFD_JOIN_H

#include "kfd/picture.h"

/* Adds to the topology the GPUs that only the dumps or the queues name. */
void join_gpus(struct picture *picture);

/* Sets whether each queue is runnable, and where its indices are if no descriptor has told. */
void join_runlists(struct picture *picture);

/* Gives compute queues without a descriptor the ring that their hardware slot shows. */
void join_slots(struct picture *picture);

#endif
