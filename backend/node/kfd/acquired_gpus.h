/*
 * Finds a GPU that a process may use but has not acquired, which means that it has not given KFD an
 * address space on it (ACQUIRE_VM). Some drivers' SUSPEND flushes that address space on each GPU
 * after the first on which it has suspended a queue, and oopses if there is none. AMD's runtime
 * acquires every GPU that it may use, so only other runtimes get there.
 */
#ifndef NODE_KFD_ACQUIRED_GPUS_H
#define NODE_KFD_ACQUIRED_GPUS_H

#include "hold/protocol/types.h"
#include "node/kfd/process_table.h"
#include "node/kfd/topology.h"

/*
 * Returns HOLD_OK, HOLD_UNACQUIRED_GPU, or HOLD_HAZARDS_UNKNOWN if a file could not be read. A GPU
 * stays acquired, so @process remembers what was found and later calls read nothing.
 */
struct hold_outcome acquired_gpus_check(int root_fd, const struct topology *topology,
					struct kfd_process *process);

#endif
