/*
 * The interface between latency.c and one --latency SOURCE. There are two implementations,
 * logs/log_input.c and scrape/url_input.c, and each embeds struct latency_input in its own struct.
 * Only the sampler's thread calls an input.
 */
#ifndef LATENCY_STORE_INPUT_H
#define LATENCY_STORE_INPUT_H

#include "latency/store/listener.h"
#include "latency/store/store.h"
#include "snapshot/source.h"

/* What all inputs share. It outlives them. */
struct input_context {
	const struct source_context *source;
	struct store *store;
	/* Only one snapshot will be taken, so it has no window and counts all that an input has. */
	bool covers_all;
	struct latency_listener listener;
};

/* An input's entry in the snapshot's list of sources. */
struct input_health {
	enum source_state state;
	struct opt_int age_ms;
	char reason[1536];
};

/* A sampling pass calls begin() on all inputs, then collect(), find_servers() and report(). */
struct latency_input {
	const char *name;
	/* Starts fetching new data, without waiting for it. It may be NULL. */
	void (*begin)(struct latency_input *input);
	/* Brings the store up to date, waiting until @deadline_ns on the system clock at most. */
	void (*collect)(struct latency_input *input, int64_t deadline_ns);
	/* Tells the listener which of the processes in @draft serve it. It may be NULL. */
	void (*find_servers)(struct latency_input *input, struct snapshot *draft,
			     const struct sample_request *request);
	/* Adds what the store does not know to this input's series in @draft. */
	struct input_health (*report)(struct latency_input *input, struct snapshot *draft,
				      const struct sample_request *request);
	void (*close)(struct latency_input *input);
	/* Takes note that the context's listener has changed. It may be NULL. */
	void (*update_listener)(struct latency_input *input);
};

#endif
