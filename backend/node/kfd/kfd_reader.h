/*
 * The four reads of the KFD source that can block in the kernel: rls, hqds, mqds and "activity".
 * A reader runs one of them as an async_read, and adds what the four have in common: the status
 * that a snapshot shows for the read, and a limit on the share of time that it takes.
 * All functions here are for the sampler thread.
 */
#ifndef NODE_KFD_KFD_READER_H
#define NODE_KFD_KFD_READER_H

#include "base/async_read.h"
#include "node/kfd/kfd_state.h"

/* How one read went. */
struct read_status {
	/* The read succeeded: it gave a usable result, which may be partial or empty. */
	bool is_read;
	/* This is empty or "cause; fix". A read that succeeded only in part has a reason too. */
	char reason[400];
};

/*
 * The steps of one kind of read. Its state must own all that run() uses, because a blocked run
 * may outlive the source.
 */
struct kfd_reader_ops {
	/* This names the worker thread, and the read in a snapshot's sources. */
	const char *name;
	/* Allocates the state, on the sampler, before the first run. */
	void *(*create)(const struct kfd_state *kfd);
	/* Copies what the next run needs into the state, on the sampler. */
	void (*prepare)(void *state, struct kfd_state *kfd);
	/* Does the read, on the worker. @status starts zeroed. */
	void (*run)(void *state, struct read_status *status);
	/* Moves the result of a run, even a failed one, into @kfd, on the sampler. */
	void (*apply)(void *state, struct kfd_state *kfd, const struct read_status *status);
	/* Frees the state, on either thread. */
	void (*release)(void *state);
};

/* Each of these is defined in the file NAME_read.c. */
extern const struct kfd_reader_ops rls_reader_ops, hqds_reader_ops, mqds_reader_ops,
	activity_reader_ops;

struct kfd_reader {
	const struct kfd_reader_ops *ops;
	struct kfd_state *kfd;
	struct async_read_ops async_ops;
	/* This stays zeroed until the first run. */
	struct async_read read;
	/* How the last finished run went. */
	struct read_status status;
	/* When the last run that read something began. */
	struct opt_int success_ns;
};

/* Sets up a reader, which must not move afterwards. It allocates nothing yet. */
void kfd_reader_init(struct kfd_reader *reader, const struct kfd_reader_ops *ops,
		     struct kfd_state *kfd);

/* Applies the result of a run that has ended since the last sampling pass. It never waits. */
void kfd_reader_collect(struct kfd_reader *reader);
/* Begins a run, unless one is in progress, and applies it if it ends within the pass's timeout. */
void kfd_reader_run(struct kfd_reader *reader);

/*
 * Returns whether a run that began now would keep the reader within @percent of the wall time, and
 * come at least @shortest_ns after the last one.
 */
bool kfd_reader_is_due(const struct kfd_reader *reader, int percent, int64_t shortest_ns);

/*
 * Adds the reader's status to @draft. @keeps_data says that the result of an earlier run is still
 * shown after a failure, which makes the source stale rather than unavailable.
 */
void kfd_reader_report(const struct kfd_reader *reader, struct snapshot *draft, bool keeps_data);

/* Ends the reader, without waiting for a run that is blocked. */
void kfd_reader_close(struct kfd_reader *reader);

#endif
