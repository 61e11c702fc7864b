/* Finds a job's holder among the driver's processes, without any of the product's code or files. */
#ifndef SOAK_FIND_HOLDER_H
#define SOAK_FIND_HOLDER_H

#include "qos/process_id.h"

/* Returns the live holder that has opened the driver for @job. Its pid is 0 if there is none. */
struct process_id find_holder(struct process_id job);

/* Returns that holder's parent. Its pid is 0 if the supervisor or the holder has gone. */
struct process_id find_supervisor(struct process_id holder);

#endif
