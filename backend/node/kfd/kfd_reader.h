/* A read that can block: prepared and harvested on the sampler, and run on a worker in between. */
#ifndef NODE_KFD_KFD_READER_H
#define NODE_KFD_KFD_READER_H

#include "node/kfd/kfd_state.h"

struct read_status {
	bool is_read;
	char reason[400]; /* "cause; fix", also for what was read only in part */
};

/* A job owns all that run() uses, since it may outlive the source. */
struct kfd_reader_ops {
	const char *name; /* in a snapshot's sources */
	void *(*create)(const struct kfd_state *kfd);
	void (*prepare)(void *state, struct kfd_state *kfd); /* may be NULL */
	void (*run)(void *state, struct read_status *status);
	void (*apply)(void *state, struct kfd_state *kfd, const struct read_status *status);
	void (*release)(void *state);
};

/* Set the kind, and zero the rest. */
struct kfd_reader {
	const struct kfd_reader_ops *ops;
	struct kfd_reader_task *task;
	struct worker *worker;
	bool is_pending;
	struct opt_int began_ns, read_ns; /* of the last run, and of the last that read something */
	int64_t took_ns;
	struct read_status status;
};

/* Harvests a run that has ended since the last round. */
void kfd_reader_collect(struct kfd_reader *reader, struct kfd_state *kfd);
/* Begins a run, unless one is still pending, and waits for it as long as the round allows. */
void kfd_reader_run(struct kfd_reader *reader, struct kfd_state *kfd);

/* Whether another run would keep within @percent of the time, and @shortest_ns from the last. */
bool kfd_reader_is_due(const struct kfd_reader *reader, int64_t now_ns, int percent,
		       int64_t shortest_ns);

/* @keeps_data: whether what an earlier run read is still shown after a failure. */
void kfd_reader_report(const struct kfd_reader *reader, struct snapshot *draft, int64_t now_ns,
		       bool keeps_data);

/* Never waits. */
void kfd_reader_close(struct kfd_reader *reader);

extern const struct kfd_reader_ops rls_reader_ops, hqds_reader_ops, mqds_reader_ops,
	activity_reader_ops;

#endif
