/*
 * Asks `gputop-qos-hold repair` to free a process that may be stuck in the driver. That can happen
 * when a holder is killed at the wrong moment: see helpers/hold/repair.h.
 */
#ifndef HOLD_CLIENT_REPAIR_REQUEST_H
#define HOLD_CLIENT_REPAIR_REQUEST_H

#include "hold/client/holder_launcher.h"

/* A zeroed one is idle. The owner may read running, repaired and outcome. */
struct repair_request {
	bool running;
	bool repaired; /* a thread was stuck, and has been freed */
	struct hold_outcome outcome;

	struct holder_launcher *launcher;
	struct launcher_task *start_task;
	int fd;
	struct loop_timer timeout;
	loop_handler *done;
	void *context;
};

/* Starts the repair, and has the loop call @done once when it has ended or timed out. */
void repair_request_start(struct repair_request *repair, struct holder_launcher *launcher,
			  struct process_id process, loop_handler *done, void *context);

/* Stops waiting for the result, so that @done is not called. The repair itself goes on. */
void repair_request_forget(struct repair_request *repair);

#endif
