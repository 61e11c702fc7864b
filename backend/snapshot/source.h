/*
 * The interface between the monitor and the parts that supply its data. Each such part is a source,
 * which adds what it knows to every snapshot. The sources run one after another on the sampling
 * thread, so each sees what the earlier ones added.
 */
#ifndef SNAPSHOT_SOURCE_H
#define SNAPSHOT_SOURCE_H

#include "qos/clock.h"
#include "qos/detail.h"
#include "qos/error.h"
#include "qos/settings.h"
#include "snapshot/draft.h"

/*
 * How the parts behave for the command that is running. One table in monitor/wiring.c sets these
 * for each command. With all of them false, the program only samples in the background.
 */
struct run_flags {
	/*
	 * An operator is at the screen. Holds warn before they expire, a governor that cannot start
	 * is only an event, and the gate is left to any other program that wants it.
	 */
	bool is_interactive;
	/*
	 * The snapshots are printed as they are, and there may be only one. So each must be
	 * complete, and the recording gets nothing that was not printed.
	 */
	bool is_report;
	/* Only what a hold depends on is read: no rates, queue descriptors, sensors or ports. */
	bool skips_measurements;

	/* This program's role rules are written to /run, where they bind other programs too. */
	bool publishes_roles;
	/* No role rule is read or matched, so that no mistake in one can keep a job held. */
	bool ignores_roles;

	/*
	 * This program takes the node's governor lock and opens the gate at start-up, and governs
	 * unless it is told not to. It exits if the lock is taken or the governor cannot start.
	 */
	bool owns_governor;
	/* If another program runs the node's governor, this one shows that governor's status. */
	bool follows_governor;
	/* This program may listen on the gate's socket. */
	bool serves_gate;

	/* A recording that cannot be opened is no error, and is tried again with each snapshot. */
	bool retries_recording;
};

/*
 * What every part is given when it is opened. It never changes afterwards. It outlives every
 * source, but not a worker that a source has abandoned, so a worker must not point at it.
 */
struct source_context {
	const struct settings *settings;
	const struct clock *clock;
	struct run_flags flags;
	int root_fd;  /* "/" or the folder of --root; -1 in the demo */
	bool is_live; /* the data is this machine's: neither --root nor --demo was given */
	struct events *events;
};

/* The arguments of one sampling pass. Passes may come at any interval, down to milliseconds. */
struct sample_request {
	int64_t now_ns;
	int64_t timeout_ns;   /* how long a source may wait for its workers */
	unsigned details;     /* bits of enum detail */
	pid_t inspected;      /* the process that DETAIL_WORDS and DETAIL_KERNELS apply to, or 0 */
	const pid_t *watched; /* the processes of monitor_watch_kernels() */
	size_t watched_count;
	bool exports_kernels; /* --kernels: all processes are watched, and events may name kernels
			       */
};

/* Returns whether this pass must have the process's kernels and the heads of its queues. */
static inline bool sample_request_watches(const struct sample_request *request, pid_t pid)
{
	for (size_t i = 0; i < request->watched_count; i++)
		if (request->watched[i] == pid)
			return true;
	return request->exports_kernels ||
	       (request->details & DETAIL_KERNELS && request->inspected == pid);
}

/* An implementation embeds this in its own struct. */
struct source {
	/* Adds this source's data, and says in draft->sources what it could not read and why. */
	void (*fill)(struct source *source, struct snapshot *draft,
		     const struct sample_request *request);
	/* Frees the source. It is NULL if the source is part of something that is closed later. */
	void (*close)(struct source *source);
};

#endif
