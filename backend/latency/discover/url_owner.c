#include "latency/discover/url_owner.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/async_read.h"
#include "base/files.h"
#include "latency/discover/listener_search.h"
#include "qos/memory.h"

/* A server can begin to listen long after its processes have opened the GPU. */
#define SEARCH_AGAIN_NS (10 * NS_PER_S)

/* The input and the result of one search. The worker owns it while the search runs. */
struct url_owner_search {
	int root_fd;
	struct endpoint peer;
	struct process_ids candidates; /* the GPU processes and their ancestors, sorted */
	struct process_ids servers;    /* the candidates that listen at peer */
};

struct url_owner {
	const struct source_context *context;
	const char *source;
	struct async_read read; /* its state is a struct url_owner_search */
	struct process_ids servers;
	bool has_unreported_result;
};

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

static bool are_same_ids(const struct process_ids *one, const struct process_ids *other)
{
	for (size_t i = 0; i < MIN(one->count, other->count); i++)
		if (!process_id_equal(one->items[i], other->items[i]))
			return false;
	return one->count == other->count;
}

static void run_search(void *state)
{
	struct url_owner_search *search = state;

	free(search->servers.items);
	search->servers =
		listener_search_run(search->root_fd, getpid(), &search->peer, &search->candidates);
}

/*
 * If the search found nobody, the earlier servers that still exist are kept: a server that has
 * stopped listening may still be finishing requests, so it must stay online.
 */
static void collect_search(void *context)
{
	struct url_owner *owner = context;
	const struct url_owner_search *search = owner->read.state;
	struct process_ids *servers = &owner->servers;
	size_t kept = 0;

	for_each(id, servers->items, servers->count)
		if (!search->servers.count &&
		    array_search(id, search->candidates.items, search->candidates.count,
				 sizeof(*id), compare_ids))
			servers->items[kept++] = *id;
	servers->count = kept;
	for_each(id, search->servers.items, search->servers.count)
		*ARRAY_PUSH(servers->items, servers->count) = *id;
	owner->has_unreported_result = true;
}

static void release_search(void *state)
{
	struct url_owner_search *search = state;

	files_close(&search->root_fd);
	free(search->candidates.items);
	free(search->servers.items);
	free(search);
}

struct url_owner *url_owner_new(const struct source_context *context, const char *source)
{
	static const struct async_read_ops ops = {
		.thread_name = "url-owner",
		.run = run_search,
		.collect = collect_search,
		.release = release_search,
	};
	struct url_owner *owner = memory_alloc(1, sizeof(*owner));
	struct url_owner_search *search = memory_alloc(1, sizeof(*search));

	owner->context = context;
	owner->source = source;
	search->root_fd = -1;
	async_read_init(&owner->read, &ops, search, owner);
	return owner;
}

void url_owner_free(struct url_owner *owner)
{
	if (!owner)
		return;
	async_read_close(&owner->read);
	free(owner->servers.items);
	free(owner);
}

static void search_if_due(struct url_owner *owner, const struct endpoint *peer,
			  const struct snapshot *draft, const struct sample_request *request)
{
	struct url_owner_search *search = owner->read.state;

	if (!files_ensure_dup(&search->root_fd, owner->context->root_fd))
		return;
	struct process_ids candidates = list_candidates(draft);
	bool has_changed = !are_same_ids(&candidates, &search->candidates) ||
			   peer->port != search->peer.port ||
			   !IN6_ARE_ADDR_EQUAL(&peer->address, &search->peer.address);

	free(search->candidates.items);
	search->candidates = candidates;
	search->peer = *peer;
	if (has_changed || async_read_is_due(&owner->read, request->now_ns, SEARCH_AGAIN_NS))
		async_read_begin(&owner->read, request->now_ns, request->timeout_ns);
}

struct opt_bool url_owner_update(struct url_owner *owner, const struct latency_listener *listener,
				 const struct endpoint *peer, struct snapshot *draft,
				 const struct sample_request *request)
{
	if (owner->read.is_running)
		async_read_collect(&owner->read, 0);
	else if (peer->port)
		search_if_due(owner, peer, draft, request);
	if (owner->has_unreported_result)
		listener->servers_found(listener->context, owner->source, owner->servers.items,
					owner->servers.count, draft);
	owner->has_unreported_result = false;
	return (struct opt_bool){ owner->read.has_result, owner->servers.count > 0 };
}
