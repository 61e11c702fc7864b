#include "node/kfd/kfd_reader.h"

#include <stdlib.h>

#include "base/worker.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

/* A run that misses its round by less than this is not worth a warning. */
#define OVERDUE_NS (2 * NS_PER_S)

struct task {
	const struct errand_kind *kind;
	void *job;
	struct outcome outcome;
	int64_t took_ns;
};

static void run_task(void *state)
{
	struct task *task = state;
	int64_t began_ns = clock_now_ns(&system_clock);

	task->outcome = (struct outcome){ 0 };
	task->kind->run(task->job, &task->outcome);
	task->took_ns = clock_now_ns(&system_clock) - began_ns;
}

static void release_task(void *state)
{
	struct task *task = state;

	task->kind->release(task->job);
	free(task);
}

static void collect(struct errand *errand, struct picture *picture, int64_t patience_ns)
{
	if (!errand->is_pending || !worker_wait(errand->worker, patience_ns))
		return;
	errand->is_pending = false;
	errand->outcome = errand->task->outcome;
	errand->took_ns = errand->task->took_ns;
	if (errand->outcome.is_read)
		errand->read_ns = errand->began_ns;
	errand->kind->harvest(errand->task->job, picture, &errand->outcome);
}

void errand_collect(struct errand *errand, struct picture *picture)
{
	collect(errand, picture, 0);
}

void errand_run(struct errand *errand, struct picture *picture)
{
	const struct errand_kind *kind = errand->kind;

	if (errand->is_pending)
		return;
	if (!errand->task) {
		errand->task = memory_alloc(1, sizeof(*errand->task));
		*errand->task = (struct task){ .kind = kind, .job = kind->create(picture) };
		errand->worker = worker_new(kind->name, run_task, release_task, errand->task);
	}
	if (kind->prepare)
		kind->prepare(errand->task->job, picture);
	errand->is_pending = true;
	errand->began_ns = known_int(picture->round.now_ns);
	worker_begin(errand->worker);
	collect(errand, picture, picture->round.patience_ns);
}

bool errand_is_due(const struct errand *errand, int64_t now_ns, int percent, int64_t shortest_ns)
{
	return !errand->began_ns.known ||
	       now_ns - errand->began_ns.value >= MAX(errand->took_ns * 100 / percent, shortest_ns);
}

void errand_report(const struct errand *errand, struct snapshot *draft, int64_t now_ns,
		   bool keeps_data)
{
	int64_t waited_ns = now_ns - errand->began_ns.value;
	bool has_data = errand->outcome.is_read || (keeps_data && errand->read_ns.known);
	enum source_state state = has_data ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	struct opt_int age_ms = { has_data, (now_ns - errand->read_ns.value) / NS_PER_MS };
	const char *reason = errand->outcome.reason;
	char text[160];

	if (errand->is_pending && waited_ns >= OVERDUE_NS)
		reason = text_format(text, sizeof(text),
				     "a read has been blocked in the kernel for %s; "
				     "look for a hung GPU or process in dmesg",
				     units_duration(waited_ns).text);
	else if (errand->outcome.is_read)
		state = SOURCE_OK;
	else if (!reason[0])
		reason = "the first read has not ended yet";
	draft_set_source(draft, errand->kind->name, state, age_ms, reason[0] ? reason : NULL);
}

void errand_close(struct errand *errand)
{
	if (errand->worker)
		worker_abandon(errand->worker);
}
