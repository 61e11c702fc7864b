/* One process's part in a claim: finding or starting its holder, and talking to it. */
#ifndef HOLD_CLIENT_HOLDER_CONN_H
#define HOLD_CLIENT_HOLDER_CONN_H

#include "hold/client/repair_request.h"

struct rank {
	/* For the owner to read: */
	struct message claim;
	bool waiting;		     /* for an answer */
	struct message answer;	     /* the latest, or a notice since */
	struct hold_outcome outcome; /* HOLD_OK until the claim has ended here */
	bool touched;

	struct program *program;
	loop_handler *changed;
	void *context;
	int fd;
	enum message_type request;
	bool ending;
	unsigned starts;
	int64_t give_up_ns;
	struct loop_timer retry;
	struct rescue rescue;
};

/* Sends @claim. @changed is called from the loop only, and may close the rank. */
void rank_open(struct rank *rank, struct program *program, const struct message *claim,
	       loop_handler *changed, void *context);
void rank_ask(struct rank *rank, const struct message *request);
void rank_drop(struct rank *rank, bool linger);
/* The claim has ended here, and the holder has let go; unless @may_linger, of us too. */
bool rank_is_settled(const struct rank *rank, bool may_linger);
bool rank_is_connected(const struct rank *rank);
/* Hangs up, with HOLD_NO_ANSWER if there is no outcome yet. May be repeated. */
void rank_close(struct rank *rank);

#endif
