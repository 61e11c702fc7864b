/*
 * The connection to the holder of one process, for one claim. It joins the process's holder or
 * starts one, sends the requests of job_claim.c, and keeps the latest reply. If the holder dies, it
 * has the process repaired. It belongs to the control thread.
 */
#ifndef HOLD_CLIENT_HOLDER_CONN_H
#define HOLD_CLIENT_HOLDER_CONN_H

#include "hold/client/repair_request.h"

struct holder_conn {
	/* The owner may read these: */
	struct message claim;
	unsigned unanswered;	     /* requests that the holder has yet to reply to */
	struct message reply;	     /* the latest reply or notice */
	struct hold_outcome outcome; /* HOLD_OK until the claim has ended at this holder */
	bool touched;		     /* the holder has called the driver, or may have */

	struct holder_launcher *launcher;
	loop_handler *changed;
	void *context;
	struct launcher_task *connect_task; /* while a holder is being found or started */
	int fd;
	enum message_type last_request;
	bool dropped;
	unsigned starts; /* how many holders we have started for this claim */
	int64_t give_up_ns;
	struct loop_timer retry_timer;
	struct repair_request repair;
};

/*
 * Begins to connect, and sends @claim. The loop calls @changed whenever a member that the owner may
 * read has changed. @changed may close the connection.
 */
void holder_conn_open(struct holder_conn *conn, struct holder_launcher *launcher,
		      const struct message *claim, loop_handler *changed, void *context);

/* Sends a request. The holder replies to requests in order. */
void holder_conn_send(struct holder_conn *conn, const struct message *request);

/* Asks the holder to end the claim. With @linger it stays attached for the next one. */
void holder_conn_drop(struct holder_conn *conn, bool linger);

/*
 * Returns whether the claim has ended at this holder and there is nothing left to wait for. That
 * includes the holder's hangup and any repair, unless @may_linger and the claim ended normally.
 */
bool holder_conn_is_settled(const struct holder_conn *conn, bool may_linger);

bool holder_conn_is_connected(const struct holder_conn *conn);

/* Hangs up. The outcome becomes HOLD_NO_ANSWER if there is none yet. It may be called again. */
void holder_conn_close(struct holder_conn *conn);

#endif
