/* An implementation of hold/client/holders.h that records calls, and replies when the test says. */
#ifndef SUPPORT_FAKE_HOLDERS_H
#define SUPPORT_FAKE_HOLDERS_H

#include "hold/client/holders.h"
#include "qos/process_id.h"

#define FAKE_HOLDERS_PIDS 64

struct fake_claim {
	struct holders_request request;
	bool stands, is_placed, is_dropped, is_owed, asked, suspended;
	int places, toggles, renewals;
};

/* A claim's id, and its index here, is the pid of its first process. */
extern struct fake_claim fake_claims[FAKE_HOLDERS_PIDS];

/* Forgets every claim. */
struct holders *fake_holders_reset(void);
/* Sends the answers that are owed. Each toggle is said to have taken @stall_ns. */
void fake_holders_send_answers(int64_t stall_ns);
void fake_holders_end(pid_t pid, enum hold_cause cause);
void fake_holders_end_with(pid_t pid, struct hold_outcome outcome);

#endif
