/* One --latency SOURCE. An implementation embeds this in its own struct. */
#ifndef LATENCY_STORE_INPUT_H
#define LATENCY_STORE_INPUT_H

#include "latency/store/listener.h"
#include "latency/store/store.h"
#include "snapshot/source.h"

/* Outlives every input. */
struct input_context {
	const struct source_context *source;
	struct store *store;
	bool covers_all; /* for a lone snapshot, which has no window */
	struct latency_listener listener;
};

struct input_health {
	enum source_state state;
	struct opt_int age_ms;
	char reason[1536];
};

/* In each round, all inputs take each of the first three steps before any takes the next. */
struct latency_input {
	const char *name;
	void (*begin)(struct latency_input *input); /* may be NULL */
	/* Brings the store up to date, waiting until @deadline_ns on the system clock at most. */
	void (*collect)(struct latency_input *input, int64_t deadline_ns);
	/* Completes its series in @draft. */
	struct input_health (*report)(struct latency_input *input, struct snapshot *draft,
				      const struct sample_request *request);
	void (*close)(struct latency_input *input);
	void (*update_listener)(struct latency_input *input); /* to another governor; may be NULL */
};

struct url;

struct latency_input *log_input_open(const struct input_context *context, const char *path,
				     struct error *error);
struct latency_input *url_input_open(const struct input_context *context, const struct url *url,
				     struct error *error);

#endif
