/*
 * The wire format of the messages between holders and claimants, and of a holder's status file.
 * Later releases must still read it. docs/holder.md gives the order of the messages. The comment
 * beside each type names the members of struct message that it uses.
 */
#ifndef HOLD_PROTOCOL_MESSAGE_H
#define HOLD_PROTOCOL_MESSAGE_H

#include <stddef.h>

#include "hold/protocol/types.h"
#include "qos/process_id.h"

#define MESSAGE_MAX_BYTES 160
#define MESSAGE_STATUS_MAX_BYTES 1280

enum message_type {
	/* From a claimant: */
	MESSAGE_CLAIM,	/* claim, process, terms */
	MESSAGE_ATTACH, /* process: the next rank, if any; claim: terms.release_signals */
	MESSAGE_SUSPEND,
	MESSAGE_RUN,
	MESSAGE_RENEW,
	MESSAGE_PERSIST,
	MESSAGE_DROP, /* linger; answered by ENDED */
	/* Between the holders of a job: */
	MESSAGE_WATCH,	 /* claim */
	MESSAGE_MIN_RUN, /* the sender has begun a forced run */
	/* To a claimant: */
	MESSAGE_DONE,	  /* suspended, resting, queues, driver_ns, deadline_ns */
	MESSAGE_NOTICE,	  /* as DONE, but not a reply: a minimum run began or ended */
	MESSAGE_ENDED,	  /* outcome, touched, queues, driver_ns */
	MESSAGE_REPAIRED, /* outcome, touched */
	MESSAGE_TYPE_COUNT,
};

/*
 * Every message carries every field; those that its type does not use are zero. The exception is
 * terms.release_signals, which travels in a field of ATTACH that older holders ignore.
 */
struct message {
	enum message_type type;
	uint64_t claim;
	struct process_id process;
	struct hold_terms terms;
	bool linger, suspended, in_min_run, touched;
	uint32_t queues;
	int64_t driver_ns, deadline_ns;
	struct hold_outcome outcome;
};

/* The encoders return the size. The decoders refuse any bytes that no encoder could have made. */
size_t message_encode(const struct message *message, uint8_t bytes[MESSAGE_MAX_BYTES]);
bool message_decode(const uint8_t *bytes, size_t size, struct message *message);

/*
 * A reader can catch the status file half rewritten, so a status has a checksum. It may be followed
 * by the remains of a longer one.
 */
size_t message_encode_status(const struct hold_status *status,
			     uint8_t bytes[MESSAGE_STATUS_MAX_BYTES]);
bool message_decode_status(const uint8_t *bytes, size_t size, struct hold_status *status);

#endif
