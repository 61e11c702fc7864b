/* The VRAM that each process has allocated through KFD, per GPU. */
#ifndef NODE_KFD_VRAM_H
#define NODE_KFD_VRAM_H

#include "node/kfd/process_table.h"

void vram_update(struct process_table *table, int64_t now_ns);
void vram_forget(struct process_table *table, struct kfd_process *process);

#endif
