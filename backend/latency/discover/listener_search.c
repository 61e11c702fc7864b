#include "latency/discover/listener_search.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "latency/discover/proc_net.h"
#include "qos/memory.h"
#include "qos/text.h"

#define CHILDREN_BYTES 32768
/*
 * This is the name of Text Generation Inference's launcher, as the kernel cuts it. One of its
 * children listens and the others use the GPU, so the launcher counts as the server.
 */
#define TGI_LAUNCHER "text-generation"

struct listener_search {
	int root_fd;
	const struct process_ids *candidates;
	uint64_t *networks; /* the network namespace of each candidate; 0 if unknown */
	uint64_t own_network;
	struct process_ids found;
};

struct child_pids {
	pid_t *items;
	size_t count;
};

static void add_children(int root_fd, pid_t parent, struct child_pids *children)
{
	DIR *threads = files_open_folder(root_fd, "proc/%d/task", parent);
	char text[CHILDREN_BYTES], *rest;
	uint32_t thread;

	if (!threads)
		return;
	while (files_next_numbered(threads, &thread)) {
		if (files_read(dirfd(threads), text, sizeof(text), "%u/children", thread) <= 0)
			continue;
		for (char *pid = strtok_r(text, " ", &rest); pid; pid = strtok_r(NULL, " ", &rest))
			*ARRAY_PUSH(children->items, children->count) =
				(pid_t)strtol(pid, NULL, 10);
	}
	closedir(threads);
}

static bool is_named(int root_fd, pid_t pid, const char *name)
{
	struct procfs_stat stat;

	return procfs_read_stat(root_fd, pid, &stat) && strcmp(stat.name, name) == 0;
}

static bool is_server(int root_fd, pid_t pid, const struct listener_inodes *listeners)
{
	struct child_pids children = { 0 };
	bool owns = proc_net_owns_listener(root_fd, pid, listeners);

	if (!owns && is_named(root_fd, pid, TGI_LAUNCHER))
		add_children(root_fd, pid, &children);
	for_each(child, children.items, children.count)
		owns = owns || proc_net_owns_listener(root_fd, *child, listeners);
	free(children.items);
	return owns;
}

/* Pid 1 is left out: it holds the sockets of every service that it activates. */
static void add_owners(struct listener_search *search, const struct listener_inodes *listeners)
{
	for_each(id, search->candidates->items, search->candidates->count)
		if (listeners->count && id->pid != 1 &&
		    is_server(search->root_fd, id->pid, listeners))
			*ARRAY_PUSH(search->found.items, search->found.count) = *id;
}

static bool is_first_in_container(const struct listener_search *search, size_t index)
{
	uint64_t network = search->networks[index];

	for_each(earlier, search->networks, index)
		if (*earlier == network)
			return false;
	return network && network != search->own_network;
}

/*
 * Searches each network namespace of the candidates, other than ours, that has the address of
 * @peer.
 */
static void search_containers(struct listener_search *search, const struct endpoint *peer)
{
	for (size_t i = 0; i < search->candidates->count; i++) {
		pid_t pid = search->candidates->items[i].pid;

		if (!is_first_in_container(search, i) ||
		    !proc_net_has_address(search->root_fd, pid, &peer->address))
			continue;
		struct listener_inodes listeners =
			proc_net_find_listeners(search->root_fd, pid, peer);

		add_owners(search, &listeners);
		free(listeners.inodes);
	}
}

/* Reads from a docker-proxy's command line where it forwards its connections to. */
static bool read_proxy_target(int root_fd, pid_t proxy, struct endpoint *target)
{
	char words[1024];
	ssize_t length = files_read(root_fd, words, sizeof(words), "proc/%d/cmdline", proxy);
	const char *flag = "";
	bool has_address = false;

	*target = (struct endpoint){ 0 };
	for (ssize_t at = 0; at < length; at += (ssize_t)strlen(words + at) + 1) {
		if (strcmp(flag, "-container-ip") == 0)
			has_address = endpoint_parse_address(words + at, &target->address);
		if (strcmp(flag, "-container-port") == 0)
			target->port = (uint16_t)strtoul(words + at, NULL, 10);
		flag = words + at;
	}
	return has_address && target->port;
}

/*
 * Follows a published port to its container, if a docker-proxy owns one of @listeners. The proxy
 * is a child of dockerd, whose parent is init or another ancestor of the container.
 */
static void search_proxies(struct listener_search *search, const struct listener_inodes *listeners)
{
	int root_fd = search->root_fd;
	struct child_pids relatives = { 0 };
	struct endpoint target;

	add_children(root_fd, 1, &relatives);
	for (size_t i = 0; i < search->candidates->count; i++)
		if (search->networks[i] == search->own_network)
			add_children(root_fd, search->candidates->items[i].pid, &relatives);
	for (size_t i = 0; i < relatives.count && !search->found.count; i++) {
		pid_t pid = relatives.items[i];

		if (is_named(root_fd, pid, "dockerd"))
			add_children(root_fd, pid, &relatives);
		else if (is_named(root_fd, pid, "docker-proxy") &&
			 proc_net_owns_listener(root_fd, pid, listeners) &&
			 read_proxy_target(root_fd, pid, &target))
			search_containers(search, &target);
	}
	free(relatives.items);
}

struct process_ids listener_search_run(int root_fd, pid_t self, const struct endpoint *peer,
				       const struct process_ids *candidates)
{
	struct listener_search search = {
		.root_fd = root_fd,
		.candidates = candidates,
		.networks = memory_alloc(candidates->count, sizeof(uint64_t)),
		.own_network = proc_net_namespace(root_fd, self),
	};
	bool has_containers = false;

	for (size_t i = 0; i < candidates->count; i++) {
		search.networks[i] = proc_net_namespace(root_fd, candidates->items[i].pid);
		has_containers |= search.networks[i] && search.networks[i] != search.own_network;
	}
	if (endpoint_is_loopback(&peer->address) ||
	    proc_net_has_address(root_fd, self, &peer->address)) {
		struct listener_inodes listeners = proc_net_find_listeners(root_fd, self, peer);

		add_owners(&search, &listeners);
		if (has_containers && listeners.count && !search.found.count)
			search_proxies(&search, &listeners);
		free(listeners.inodes);
	} else {
		search_containers(&search, peer);
	}
	free(search.networks);
	return search.found;
}
