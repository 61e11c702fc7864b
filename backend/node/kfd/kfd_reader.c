#include "node/kfd/kfd_reader.h"

#include <stdlib.h>

#include "base/worker.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

/* A run that misses its round by less than this is not worth a warning. */
#define OVERDUE_NS (2 * NS_PER_S)

struct kfd_reader_task {
	const struct kfd_reader_ops *ops;
	void *state;
	struct read_status status;
	int64_t took_ns;
};

static void run_task(void *argument)
{
	struct kfd_reader_task *task = argument;
	int64_t began_ns = clock_now_ns(&system_clock);

	task->status = (struct read_status){ 0 };
	task->ops->run(task->state, &task->status);
	task->took_ns = clock_now_ns(&system_clock) - began_ns;
}

static void release_task(void *argument)
{
	struct kfd_reader_task *task = argument;

	task->ops->release(task->state);
	free(task);
}

static void collect(struct kfd_reader *reader, struct kfd_state *kfd, int64_t timeout_ns)
{
	if (!reader->is_pending || !worker_wait(reader->worker, timeout_ns))
		return;
	reader->is_pending = false;
	reader->status = reader->task->status;
	reader->took_ns = reader->task->took_ns;
	if (reader->status.is_read)
		reader->read_ns = reader->began_ns;
	reader->ops->apply(reader->task->state, kfd, &reader->status);
}

void kfd_reader_collect(struct kfd_reader *reader, struct kfd_state *kfd)
{
	collect(reader, kfd, 0);
}

void kfd_reader_run(struct kfd_reader *reader, struct kfd_state *kfd)
{
	const struct kfd_reader_ops *ops = reader->ops;

	if (reader->is_pending)
		return;
	if (!reader->task) {
		reader->task = memory_alloc(1, sizeof(*reader->task));
		*reader->task = (struct kfd_reader_task){ .ops = ops, .state = ops->create(kfd) };
		reader->worker = worker_new(ops->name, run_task, release_task, reader->task);
	}
	if (ops->prepare)
		ops->prepare(reader->task->state, kfd);
	reader->is_pending = true;
	reader->began_ns = known_int(kfd->request.now_ns);
	worker_begin(reader->worker);
	collect(reader, kfd, kfd->request.timeout_ns);
}

bool kfd_reader_is_due(const struct kfd_reader *reader, int64_t now_ns, int percent,
		       int64_t shortest_ns)
{
	return !reader->began_ns.known ||
	       now_ns - reader->began_ns.value >= MAX(reader->took_ns * 100 / percent, shortest_ns);
}

void kfd_reader_report(const struct kfd_reader *reader, struct snapshot *draft, int64_t now_ns,
		       bool keeps_data)
{
	int64_t waited_ns = now_ns - reader->began_ns.value;
	bool has_data = reader->status.is_read || (keeps_data && reader->read_ns.known);
	enum source_state argument = has_data ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	struct opt_int age_ms = { has_data, (now_ns - reader->read_ns.value) / NS_PER_MS };
	const char *reason = reader->status.reason;
	char text[160];

	if (reader->is_pending && waited_ns >= OVERDUE_NS)
		reason = text_format(text, sizeof(text),
				     "a read has been blocked in the kernel for %s; "
				     "look for a hung GPU or process in dmesg",
				     units_duration(waited_ns).text);
	else if (reader->status.is_read)
		argument = SOURCE_OK;
	else if (!reason[0])
		reason = "the first read has not ended yet";
	draft_set_source(draft, reader->ops->name, argument, age_ms, reason[0] ? reason : NULL);
}

void kfd_reader_close(struct kfd_reader *reader)
{
	if (reader->worker)
		worker_abandon(reader->worker);
}
