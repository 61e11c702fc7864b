#include "control/gate/peer_check.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/async_read.h"
#include "base/files.h"
#include "base/procfs.h"
#include "node/process/identity.h"
#include "qos/limits.h"
#include "qos/memory.h"

/* The headers of glibc 2.28 lack this number, which is the same on every architecture of ours. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* The operator sees the role of a peer as "inferred from the gate". */
#define ROLE_ORIGIN "the gate"
/* A lookup waits this long for a command line or a user name. A later one counts next time. */
#define IDENTITY_TIMEOUT_NS (200 * NS_PER_MS)
/* Each remembered peer costs a descriptor. Any further ones are looked up at each connection. */
#define MAX_PIDFDS 128

/* A peer that was found not to be offline. */
struct admitted_peer {
	struct process_id id;
	/*
	 * This becomes readable when the process exits, which shows that the pid may have a new
	 * start time without a read of /proc. It is -1 past MAX_PIDFDS, and before Linux 5.3.
	 */
	int pidfd;
	struct role_decision decision;
};

/* One peer in a lookup. */
struct lookup_entry {
	struct process_id id; /* its start time is 0 until /proc has shown it */
	bool is_requested;    /* a new connection waits for the result */
	bool wants_pidfd;
	/* The worker sets the rest. */
	bool is_gone, is_new;
	int pidfd;
	struct role_decision decision;
};

/* The state of the worker thread, which owns all that it points to. */
struct peer_lookup {
	int root_fd;
	int niceness; /* the program's own */
	struct roles *roles;
	struct source *identity;
	struct lookup_entry *entries;
	size_t count;
	const struct snapshot *peers; /* its processes are those of the last lookup */
};

struct peer_check {
	struct control *control;
	struct services *services;
	peer_handler *handle;
	void *context;
	struct async_read read; /* its state is a struct peer_lookup */
	pid_t *requested;	/* the pids that wait for the next lookup */
	size_t requested_count;
	struct admitted_peer *admitted;
	size_t admitted_count;
};

/* Reads the peer's start time, and adds the peer to @draft unless it has gone or /proc hides it. */
static void identify_peer(int root_fd, struct lookup_entry *entry, struct snapshot *draft)
{
	struct procfs_stat stat;

	/* The pidfd comes first: while its process lives, the reads below were of that process. */
	if (entry->wants_pidfd)
		entry->pidfd = (int)syscall(SYS_pidfd_open, entry->id.pid, 0);
	if (!procfs_read_stat(root_fd, entry->id.pid, &stat)) {
		entry->is_gone = kill(entry->id.pid, 0) && errno == ESRCH;
		return;
	}
	entry->is_new = !process_id_equal(entry->id, stat.id);
	/* A pid that now names another process is of interest only if that one has connected. */
	entry->is_gone = entry->is_new && !entry->is_requested;
	entry->id = stat.id;
	if (!entry->is_gone)
		ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id = stat.id;
}

/* This runs on the worker. A peer that /proc hides cannot be shown to be offline, and so passes. */
static void run_lookup(void *state)
{
	struct peer_lookup *lookup = state;
	struct sample_request request = { .now_ns = clock_now_ns(&system_clock),
					  .timeout_ns = IDENTITY_TIMEOUT_NS };
	struct snapshot *draft = draft_new();

	/* The gate raises the control thread's priority, which this thread may have inherited. */
	setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), lookup->niceness);
	for_each(entry, lookup->entries, lookup->count)
		identify_peer(lookup->root_fd, entry, draft);
	lookup->identity->fill(lookup->identity, draft, &request);
	draft_sort_processes(draft);
	for_each(entry, lookup->entries, lookup->count) {
		struct process *process = (struct process *)snapshot_process(draft, entry->id.pid);

		entry->decision = process ? roles_decide(lookup->roles, process)
					  : (struct role_decision){ .is_undecided = true };
		if (process)
			process->role = entry->decision.role;
	}
	snapshot_release(lookup->peers);
	lookup->peers = draft;
}

static void free_lookup(void *state)
{
	struct peer_lookup *lookup = state;

	for_each(entry, lookup->entries, lookup->count)
		files_close(&entry->pidfd);
	lookup->identity->close(lookup->identity);
	roles_release(lookup->roles);
	files_close(&lookup->root_fd);
	snapshot_release(lookup->peers);
	free(lookup->entries);
	free(lookup);
}

static struct lookup_entry *add_entry(struct peer_lookup *lookup, struct process_id id)
{
	struct lookup_entry *entry = ARRAY_PUSH(lookup->entries, lookup->count);

	*entry = (struct lookup_entry){ id, .wants_pidfd = lookup->count <= MAX_PIDFDS,
					.pidfd = -1 };
	return entry;
}

static struct lookup_entry *find_or_add_entry(struct peer_lookup *lookup, pid_t pid)
{
	for_each(entry, lookup->entries, lookup->count)
		if (entry->id.pid == pid)
			return entry;
	return add_entry(lookup, (struct process_id){ .pid = pid });
}

void peer_check_refresh(struct peer_check *check)
{
	struct peer_lookup *lookup = check->read.state;

	if (check->read.is_running || (!check->admitted_count && !check->requested_count))
		return;
	for_each(peer, check->admitted, check->admitted_count)
		add_entry(lookup, peer->id);
	for_each(pid, check->requested, check->requested_count)
		find_or_add_entry(lookup, *pid)->is_requested = true;
	check->requested_count = 0;
	async_read_begin(&check->read, loop_now_ns(control_loop(check->control)), 0);
}

void peer_check_request(struct peer_check *check, pid_t pid)
{
	*ARRAY_PUSH(check->requested, check->requested_count) = pid;
	peer_check_refresh(check);
}

bool peer_check_is_admitted(const struct peer_check *check, pid_t pid)
{
	for_each(peer, check->admitted, check->admitted_count)
		if (peer->id.pid == pid)
			return peer->pidfd >= 0 && !peer->decision.is_undecided &&
			       peer->decision.version ==
				       roles_version(control_roles(check->control)) &&
			       poll(&(struct pollfd){ peer->pidfd, POLLIN, 0 }, 1, 0) == 0;
	return false;
}

static void clear_admitted(struct peer_check *check)
{
	for_each(peer, check->admitted, check->admitted_count)
		files_close(&peer->pidfd);
	check->admitted_count = 0;
}

static void mark_admitted_online(const struct peer_check *check)
{
	struct process_id *ids = memory_alloc(check->admitted_count, sizeof(*ids));

	for (size_t i = 0; i < check->admitted_count; i++)
		ids[i] = check->admitted[i].id;
	control_infer_online(check->control, ROLE_ORIGIN, ids, check->admitted_count);
	free(ids);
}

static void report_result(const struct peer_check *check, const struct lookup_entry *entry)
{
	if (entry->decision.role == ROLE_OFFLINE)
		check->handle(check->context, entry->id.pid, PEER_OFFLINE, entry->decision.reason);
	else if (entry->is_requested)
		check->handle(check->context, entry->id.pid,
			      entry->is_gone ? PEER_GONE : PEER_ADMITTED, NULL);
}

/* Every lookup covers all admitted peers, so its results replace that list. */
static void collect_lookup(void *owner)
{
	struct peer_check *check = owner;
	struct peer_lookup *lookup = check->read.state;
	size_t count_before = check->admitted_count;
	bool has_new_peer = false;

	clear_admitted(check);
	for_each(entry, lookup->entries, lookup->count) {
		report_result(check, entry);
		if (entry->decision.role == ROLE_OFFLINE || entry->is_gone ||
		    !entry->id.start_time || check->admitted_count == LIMIT_PROCESSES) {
			files_close(&entry->pidfd);
			continue;
		}
		*ARRAY_PUSH(check->admitted, check->admitted_count) =
			(struct admitted_peer){ entry->id, entry->pidfd, entry->decision };
		has_new_peer |= entry->is_new;
	}
	lookup->count = 0;
	services_offer_gate_peers(check->services, lookup->peers);
	if (has_new_peer || check->admitted_count != count_before)
		mark_admitted_online(check);
	if (check->requested_count)
		peer_check_refresh(check);
}

struct peer_check *peer_check_new(struct control *control, struct services *services,
				  peer_handler *handle, void *context)
{
	static const struct async_read_ops ops = {
		.thread_name = "gate-peers",
		.run = run_lookup,
		.collect = collect_lookup,
		.release = free_lookup,
	};
	struct peer_check *check = memory_alloc(1, sizeof(*check));
	struct peer_lookup *lookup = memory_alloc(1, sizeof(*lookup));

	/* Peers are real processes even in the demo, so the lookup always uses the real /proc. */
	lookup->root_fd = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	lookup->niceness = getpriority(PRIO_PROCESS, 0);
	lookup->roles = roles_retain(control_roles(control));
	lookup->identity =
		identity_source_open(&(struct source_context){ .root_fd = lookup->root_fd });
	*check = (struct peer_check){
		.control = control, .services = services, .handle = handle, .context = context
	};
	async_read_init(&check->read, &ops, lookup, check);
	async_read_collect_on_loop(&check->read, control_loop(control));
	return check;
}

void peer_check_free(struct peer_check *check)
{
	const struct snapshot *no_peers = draft_new();

	services_offer_gate_peers(check->services, no_peers);
	snapshot_release(no_peers);
	async_read_close(&check->read);
	clear_admitted(check);
	mark_admitted_online(check);
	free(check->requested);
	free(check->admitted);
	free(check);
}
