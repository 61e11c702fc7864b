/* One process's part in a claim: finding or starting its holder, and talking to it. */
#ifndef HOLD_CLIENT_HOLDER_CONN_H
#define HOLD_CLIENT_HOLDER_CONN_H

#include "hold/client/repair_request.h"

struct holder_conn {
	/* For the owner to read: */
	struct message claim;
	bool waiting;		     /* for an answer */
	struct message answer;	     /* the latest, or a notice since */
	struct hold_outcome outcome; /* HOLD_OK until the claim has ended here */
	bool touched;

	struct holder_launcher *launcher;
	loop_handler *changed;
	void *context;
	int fd;
	enum message_type request;
	bool ending;
	unsigned starts;
	int64_t give_up_ns;
	struct loop_timer retry;
	struct repair_request repair;
};

/* Sends @claim. @changed is called from the loop only, and may close the rank. */
void holder_conn_open(struct holder_conn *rank, struct holder_launcher *launcher,
		      const struct message *claim, loop_handler *changed, void *context);
void holder_conn_send(struct holder_conn *rank, const struct message *request);
void holder_conn_drop(struct holder_conn *rank, bool linger);
/* The claim has ended here, and the holder has let go; unless @may_linger, of us too. */
bool holder_conn_is_settled(const struct holder_conn *rank, bool may_linger);
bool holder_conn_is_connected(const struct holder_conn *rank);
/* Hangs up, with HOLD_NO_ANSWER if there is no outcome yet. May be repeated. */
void holder_conn_close(struct holder_conn *rank);

#endif
