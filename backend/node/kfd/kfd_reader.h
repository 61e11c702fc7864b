/* A read that can block: prepared and harvested on the sampler, and run on a worker in between. */
#ifndef NODE_KFD_KFD_READER_H
#define NODE_KFD_KFD_READER_H

#include "node/kfd/kfd_state.h"

struct outcome {
	bool is_read;
	char reason[400]; /* "cause; fix", also for what was read only in part */
};

/* A job owns all that run() uses, since it may outlive the source. */
struct errand_kind {
	const char *name; /* in a snapshot's sources */
	void *(*create)(const struct picture *picture);
	void (*prepare)(void *job, struct picture *picture); /* may be NULL */
	void (*run)(void *job, struct outcome *outcome);
	void (*harvest)(void *job, struct picture *picture, const struct outcome *outcome);
	void (*release)(void *job);
};

/* Set the kind, and zero the rest. */
struct errand {
	const struct errand_kind *kind;
	struct task *task;
	struct worker *worker;
	bool is_pending;
	struct opt_int began_ns, read_ns; /* of the last run, and of the last that read something */
	int64_t took_ns;
	struct outcome outcome;
};

/* Harvests a run that has ended since the last round. */
void errand_collect(struct errand *errand, struct picture *picture);
/* Begins a run, unless one is still pending, and waits for it as long as the round allows. */
void errand_run(struct errand *errand, struct picture *picture);

/* Whether another run would keep within @percent of the time, and @shortest_ns from the last. */
bool errand_is_due(const struct errand *errand, int64_t now_ns, int percent, int64_t shortest_ns);

/* @keeps_data: whether what an earlier run read is still shown after a failure. */
void errand_report(const struct errand *errand, struct snapshot *draft, int64_t now_ns,
		   bool keeps_data);

/* Never waits. */
void errand_close(struct errand *errand);

extern const struct errand_kind runlists_errand, slots_errand, descriptors_errand, activity_errand;

#endif
