/* A source adds its part to each snapshot. They run in turn, so each sees the earlier ones'. */
#ifndef SNAPSHOT_SOURCE_H
#define SNAPSHOT_SOURCE_H

#include "qos/monitor.h"
#include "snapshot/draft.h"

/* Outlives every source, though not their abandoned workers. */
struct source_context {
	const struct settings *settings;
	const struct clock *clock;
	enum monitor_mode mode;
	int root_fd;  /* "/" or the folder of --root; -1 in the demo */
	bool is_live; /* neither --root nor --demo */
	struct events *events;
};

/* One round of sampling. Rounds may come at any interval, down to milliseconds. */
struct sample_request {
	int64_t now_ns;
	int64_t timeout_ns; /* how long a source may wait for its workers */
	unsigned details;
	pid_t inspected;
};

/* An implementation embeds this in its own struct. */
struct source {
	/* Says in draft->sources whatever it could not read, and why. */
	void (*fill)(struct source *source, struct snapshot *draft,
		     const struct sample_request *round);
	void (*close)(struct source *source); /* NULL if its owner sees to that */
};

#endif
