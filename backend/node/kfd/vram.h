/*
 * Reads from KFD's sysfs how much VRAM each process has allocated on each GPU, and for how long the
 * process has been evicted. It runs on the sampler, and stores both in the process table.
 */
#ifndef NODE_KFD_VRAM_H
#define NODE_KFD_VRAM_H

#include "node/kfd/process_table.h"

/* Reads the files that are due at @now_ns, for every process of @table. */
void vram_update(struct process_table *table, int64_t now_ns);
/* Closes and frees what vram_update() keeps for a process that leaves the table. */
void vram_forget(struct process_table *table, struct kfd_process *process);

#endif
