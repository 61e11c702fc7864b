#include "node/kfd/kfd_reader.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

/* A run that has been in progress for less than this is not worth a warning. */
#define OVERDUE_NS (2 * NS_PER_S)

/* The state of the async_read: that of one kind of read, with room for the run's status. */
struct kfd_reader_task {
	const struct kfd_reader_ops *ops;
	void *state;
	struct read_status status;
};

static void run_task(void *state)
{
	struct kfd_reader_task *task = state;

	task->status = (struct read_status){ 0 };
	task->ops->run(task->state, &task->status);
}

static void free_task(void *state)
{
	struct kfd_reader_task *task = state;

	task->ops->release(task->state);
	free(task);
}

static void collect_task(void *owner)
{
	struct kfd_reader *reader = owner;
	const struct kfd_reader_task *task = reader->read.state;

	reader->status = task->status;
	if (reader->status.is_read)
		reader->success_ns = known_int(reader->read.result_ns);
	reader->ops->apply(task->state, reader->kfd, &reader->status);
}

void kfd_reader_init(struct kfd_reader *reader, const struct kfd_reader_ops *ops,
		     struct kfd_state *kfd)
{
	*reader = (struct kfd_reader){
		.ops = ops,
		.kfd = kfd,
		.async_ops = { .thread_name = ops->name,
			       .run = run_task,
			       .collect = collect_task,
			       .release = free_task },
	};
}

void kfd_reader_collect(struct kfd_reader *reader)
{
	async_read_collect(&reader->read, 0);
}

void kfd_reader_run(struct kfd_reader *reader)
{
	struct kfd_reader_task *task = reader->read.state;
	struct kfd_state *kfd = reader->kfd;

	if (reader->read.is_running)
		return;
	if (!task) {
		task = memory_alloc(1, sizeof(*task));
		task->ops = reader->ops;
		task->state = reader->ops->create(kfd);
		async_read_init(&reader->read, &reader->async_ops, task, reader);
	}
	reader->ops->prepare(task->state, kfd);
	async_read_begin(&reader->read, kfd->request.now_ns, kfd->request.timeout_ns);
}

bool kfd_reader_is_due(const struct kfd_reader *reader, int percent, int64_t shortest_ns)
{
	const struct async_read *read = &reader->read;
	int64_t interval_ns = MAX(read->duration_ns * 100 / percent, shortest_ns);

	return !read->has_begun || reader->kfd->request.now_ns - read->began_ns >= interval_ns;
}

void kfd_reader_report(const struct kfd_reader *reader, struct snapshot *draft, bool keeps_data)
{
	int64_t now_ns = reader->kfd->request.now_ns, waited_ns = now_ns - reader->read.began_ns;
	bool has_data = reader->status.is_read || (keeps_data && reader->success_ns.known);
	enum source_state state = has_data ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	struct opt_int age_ms = { has_data, (now_ns - reader->success_ns.value) / NS_PER_MS };
	const char *reason = reader->status.reason;
	char text[160];

	if (reader->read.is_running && waited_ns >= OVERDUE_NS)
		reason = text_format(text, sizeof(text),
				     "a read has been blocked in the kernel for %s; "
				     "look for a hung GPU or process in dmesg",
				     units_duration(waited_ns).text);
	else if (reader->status.is_read)
		state = SOURCE_OK;
	else if (!reason[0])
		reason = SOURCE_STILL_READING "waiting for the first read";
	draft_set_source(draft, reader->ops->name, state, age_ms, reason[0] ? reason : NULL);
}

void kfd_reader_close(struct kfd_reader *reader)
{
	async_read_close(&reader->read);
}
