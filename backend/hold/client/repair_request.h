/* Has gputop-qos-hold repair a process that a holder's end may have left stuck in the driver. */
#ifndef HOLD_CLIENT_REPAIR_REQUEST_H
#define HOLD_CLIENT_REPAIR_REQUEST_H

#include "hold/client/holder_process.h"

/* A zeroed one is idle. */
struct repair_request {
	bool running, repaired;
	struct hold_outcome outcome;

	struct holder_launcher *launcher;
	int fd;
	struct loop_timer timer;
	loop_handler *done;
	void *context;
};

/* Calls @done once, later. */
void repair_request_start(struct repair_request *repair, struct holder_launcher *launcher,
			  struct process_id process, loop_handler *done, void *context);
/* The repair itself goes on. */
void repair_request_forget(struct repair_request *repair);

#endif
