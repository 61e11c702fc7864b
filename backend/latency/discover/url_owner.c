#include "latency/discover/url_owner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/worker.h"
#include "control/actions/inference.h"
#include "latency/discover/listener_search.h"
#include "qos/memory.h"

/* A server can begin to listen long after its processes have opened the GPU. */
#define SEARCH_AGAIN_NS (10 * NS_PER_S)

/* The worker's. */
struct question {
	int root_fd;
	struct endpoint peer;
	struct process_ids candidates, servers;
};

struct locator {
	const char *origin;
	struct worker *worker;
	struct question *question;
	bool is_searching;
	int64_t searched_ns;
	struct process_ids servers;
	struct opt_bool has_servers;
};

static void answer(void *state)
{
	struct question *question = state;

	free(question->servers.items);
	question->servers =
		servers_find(question->root_fd, getpid(), &question->peer, &question->candidates);
}

static void release_question(void *state)
{
	struct question *question = state;

	files_close(&question->root_fd);
	free(question->candidates.items);
	free(question->servers.items);
	free(question);
}

struct locator *locator_new(const struct source_context *context, const char *origin)
{
	struct locator *locator = memory_alloc(1, sizeof(*locator));

	locator->origin = origin;
	locator->question = memory_alloc(1, sizeof(*locator->question));
	locator->question->root_fd = fcntl(context->root_fd, F_DUPFD_CLOEXEC, 0);
	locator->worker = worker_new("locator", answer, release_question, locator->question);
	return locator;
}

void locator_free(struct locator *locator)
{
	if (!locator)
		return;
	worker_abandon(locator->worker);
	free(locator->servers.items);
	free(locator);
}

static int compare_ids(const void *one, const void *other)
{
	const struct process_id *first = one, *second = other;

	return first->pid != second->pid ? COMPARE(first->pid, second->pid)
					 : COMPARE(first->start_time, second->start_time);
}

static struct process_ids list_candidates(const struct snapshot *draft)
{
	struct process_ids all = { 0 };
	size_t kept = 0;

	for_each(process, draft->processes, draft->process_count) {
		*ARRAY_PUSH(all.items, all.count) = process->id;
		for_each(ancestor, process->ancestors, process->ancestor_count)
			*ARRAY_PUSH(all.items, all.count) = ancestor->id;
	}
	array_sort(all.items, all.count, sizeof(*all.items), compare_ids);
	for_each(id, all.items, all.count)
		if (!kept || !process_id_equal(*id, all.items[kept - 1]))
			all.items[kept++] = *id;
	all.count = kept;
	return all;
}

static bool are_same(const struct process_ids *one, const struct process_ids *other)
{
	for (size_t i = 0; i < MIN(one->count, other->count); i++)
		if (!process_id_equal(one->items[i], other->items[i]))
			return false;
	return one->count == other->count;
}

static void search_if_due(struct locator *locator, const struct endpoint *peer,
			  const struct snapshot *draft, int64_t now_ns)
{
	struct question *question = locator->question;
	struct process_ids candidates = list_candidates(draft);

	locator->is_searching = !are_same(&candidates, &question->candidates) ||
				peer->port != question->peer.port ||
				!IN6_ARE_ADDR_EQUAL(&peer->address, &question->peer.address) ||
				now_ns - locator->searched_ns >= SEARCH_AGAIN_NS;
	free(question->candidates.items);
	question->candidates = candidates;
	question->peer = *peer;
	if (locator->is_searching) {
		locator->searched_ns = now_ns;
		worker_begin(locator->worker);
	}
}

/* A server that has stopped listening may still be finishing requests, so it stays online. */
static void take_answer(struct locator *locator)
{
	const struct question *question = locator->question;
	struct process_ids *servers = &locator->servers;
	size_t kept = 0;

	for_each(id, servers->items, servers->count)
		if (!question->servers.count &&
		    array_search(id, question->candidates.items, question->candidates.count,
				 sizeof(*id), compare_ids))
			servers->items[kept++] = *id;
	servers->count = kept;
	for_each(id, question->servers.items, question->servers.count)
		*ARRAY_PUSH(servers->items, servers->count) = *id;
	locator->has_servers = known_bool(servers->count > 0);
	locator->is_searching = false;
}

struct opt_bool locator_update(struct locator *locator, struct control *control,
			       const struct endpoint *peer, struct snapshot *draft,
			       const struct round *round)
{
	bool was_searching = locator->is_searching;

	if (!was_searching && peer->port)
		search_if_due(locator, peer, draft, round->now_ns);
	if (!locator->is_searching ||
	    !worker_wait(locator->worker, was_searching ? 0 : round->patience_ns))
		return locator->has_servers;
	take_answer(locator);
	control_infer_online(control, locator->origin, locator->servers.items,
			     locator->servers.count);
	for_each(process, draft->processes, draft->process_count)
		process->role = control_judge(control, process).role;
	return locator->has_servers;
}
