#include "base/async_read.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/worker.h"
#include "qos/memory.h"

/* A run that takes less than this beyond its usual time is not worth a warning. */
#define LATE_NS (3 * NS_PER_S)

/*
 * A call that was posted to a loop cannot be withdrawn, and may run after the read was closed and
 * freed. So it points to this link, which lives until the read and all such calls have dropped it.
 */
struct async_read_link {
	struct loop *loop;
	struct async_read *read; /* NULL once it is closed */
	atomic_int references;
};

static void drop_link(struct async_read_link *link)
{
	if (atomic_fetch_sub(&link->references, 1) == 1)
		free(link);
}

/* Runs on the loop's thread. */
static void collect_posted(void *context)
{
	struct async_read_link *link = context;

	if (link->read)
		async_read_collect(link->read, 0);
	drop_link(link);
}

/* Runs on the worker's thread. */
static void post_collection(void *context)
{
	struct async_read_link *link = context;

	atomic_fetch_add(&link->references, 1);
	loop_post(link->loop, collect_posted, link);
}

void async_read_init(struct async_read *read, const struct async_read_ops *ops, void *state,
		     void *owner)
{
	*read = (struct async_read){
		.state = state,
		.ops = ops,
		.owner = owner,
		.worker = worker_new(ops->thread_name, ops->run, ops->release, state),
	};
}

void async_read_collect_on_loop(struct async_read *read, struct loop *loop)
{
	read->link = memory_alloc(1, sizeof(*read->link));
	read->link->loop = loop;
	read->link->read = read;
	atomic_init(&read->link->references, 1);
	worker_notify_when_idle(read->worker, post_collection, read->link);
}

void async_read_begin(struct async_read *read, int64_t now_ns, int64_t timeout_ns)
{
	if (read->is_running)
		return;
	read->has_begun = read->is_running = true;
	read->began_ns = now_ns;
	worker_begin(read->worker);
	if (timeout_ns > 0)
		async_read_collect(read, timeout_ns);
}

bool async_read_collect(struct async_read *read, int64_t timeout_ns)
{
	if (read->is_running && worker_wait(read->worker, timeout_ns)) {
		read->is_running = false;
		read->result_ns = read->began_ns;
		read->duration_ns = worker_duration_ns(read->worker);
		if (read->ops->collect)
			read->ops->collect(read->owner);
		read->has_result = true;
	}
	return !read->is_running;
}

bool async_read_is_due(struct async_read *read, int64_t now_ns, int64_t interval_ns)
{
	return async_read_collect(read, 0) &&
	       (!read->has_begun || now_ns - read->began_ns >= interval_ns);
}

bool async_read_is_late(const struct async_read *read, int64_t now_ns, int64_t usual_ns)
{
	return !read->has_result ||
	       (read->is_running && now_ns - read->began_ns > usual_ns + LATE_NS);
}

struct opt_int async_read_age_ms(const struct async_read *read, int64_t now_ns)
{
	if (!read->has_result)
		return (struct opt_int){ 0 };
	return known_int((now_ns - read->result_ns) / NS_PER_MS);
}

void async_read_close(struct async_read *read)
{
	if (read->worker)
		worker_abandon(read->worker);
	if (read->link) {
		read->link->read = NULL;
		drop_link(read->link);
	}
	*read = (struct async_read){ 0 };
}
