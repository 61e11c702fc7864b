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
struct url_owner_search {
	int root_fd;
	struct endpoint peer;
	struct process_ids candidates, servers;
};

struct url_owner {
	const char *origin;
	struct worker *worker;
	struct url_owner_search *question;
	bool is_searching;
	int64_t searched_ns;
	struct process_ids servers;
	struct opt_bool has_servers;
};

static void answer(void *state)
{
	struct url_owner_search *question = state;

	free(question->servers.items);
	question->servers = listener_search_run(question->root_fd, getpid(), &question->peer,
						&question->candidates);
}

static void release_question(void *state)
{
	struct url_owner_search *question = state;

	files_close(&question->root_fd);
	free(question->candidates.items);
	free(question->servers.items);
	free(question);
}

struct url_owner *url_owner_new(const struct source_context *context, const char *origin)
{
	struct url_owner *owner = memory_alloc(1, sizeof(*owner));

	owner->origin = origin;
	owner->question = memory_alloc(1, sizeof(*owner->question));
	owner->question->root_fd = fcntl(context->root_fd, F_DUPFD_CLOEXEC, 0);
	owner->worker = worker_new("locator", answer, release_question, owner->question);
	return owner;
}

void url_owner_free(struct url_owner *owner)
{
	if (!owner)
		return;
	worker_abandon(owner->worker);
	free(owner->servers.items);
	free(owner);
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

static void search_if_due(struct url_owner *owner, const struct endpoint *peer,
			  const struct snapshot *draft, int64_t now_ns)
{
	struct url_owner_search *question = owner->question;
	struct process_ids candidates = list_candidates(draft);

	owner->is_searching = !are_same(&candidates, &question->candidates) ||
			      peer->port != question->peer.port ||
			      !IN6_ARE_ADDR_EQUAL(&peer->address, &question->peer.address) ||
			      now_ns - owner->searched_ns >= SEARCH_AGAIN_NS;
	free(question->candidates.items);
	question->candidates = candidates;
	question->peer = *peer;
	if (owner->is_searching) {
		owner->searched_ns = now_ns;
		worker_begin(owner->worker);
	}
}

/* A server that has stopped listening may still be finishing requests, so it stays online. */
static void take_answer(struct url_owner *owner)
{
	const struct url_owner_search *question = owner->question;
	struct process_ids *servers = &owner->servers;
	size_t kept = 0;

	for_each(id, servers->items, servers->count)
		if (!question->servers.count &&
		    array_search(id, question->candidates.items, question->candidates.count,
				 sizeof(*id), compare_ids))
			servers->items[kept++] = *id;
	servers->count = kept;
	for_each(id, question->servers.items, question->servers.count)
		*ARRAY_PUSH(servers->items, servers->count) = *id;
	owner->has_servers = known_bool(servers->count > 0);
	owner->is_searching = false;
}

struct opt_bool url_owner_update(struct url_owner *owner, struct control *control,
				 const struct endpoint *peer, struct snapshot *draft,
				 const struct sample_request *round)
{
	bool was_searching = owner->is_searching;

	if (!was_searching && peer->port)
		search_if_due(owner, peer, draft, round->now_ns);
	if (!owner->is_searching ||
	    !worker_wait(owner->worker, was_searching ? 0 : round->timeout_ns))
		return owner->has_servers;
	take_answer(owner);
	control_infer_online(control, owner->origin, owner->servers.items, owner->servers.count);
	for_each(process, draft->processes, draft->process_count)
		process->role = control_judge(control, process).role;
	return owner->has_servers;
}
