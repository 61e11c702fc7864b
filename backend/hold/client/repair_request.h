/* Has gputop-qos-hold repair a process that a holder's end may have left stuck in the driver. */
#ifndef HOLD_CLIENT_REPAIR_REQUEST_H
#define HOLD_CLIENT_REPAIR_REQUEST_H

#include "hold/client/holder_process.h"

/* A zeroed one is idle. */
struct rescue {
	bool running, repaired;
	struct hold_outcome outcome;

	struct program *program;
	int fd;
	struct loop_timer timer;
	loop_handler *done;
	void *context;
};

/* Calls @done once, later. */
void rescue_start(struct rescue *rescue, struct program *program, struct process_id process,
		  loop_handler *done, void *context);
/* The repair itself goes on. */
void rescue_forget(struct rescue *rescue);

#endif
