#include "control/gate/peer_check.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "base/thread.h"
#include "base/worker.h"
#include "control/actions/inference.h"
#include "node/process/identity.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "snapshot/events.h"

#define ORIGIN "the gate"
/* For a command line or a user name. One that comes later counts at the next review. */
#define TIMEOUT_NS (200 * NS_PER_MS)

struct gate_peer {
	struct process_id id; /* without a start time until /proc has shown it */
	bool is_asked, is_gone, is_new;
};

/* The worker's. */
struct peer_lookup {
	int root_fd, bell_fd;
	struct source *identity;
	struct gate_peer *suspects;
	size_t count;
	struct snapshot *findings;
};

struct peer_check {
	const struct gate_parts *parts;
	peer_handler *handle;
	void *context;
	struct worker *worker;
	struct peer_lookup *inquiry;
	bool is_inquiring;
	pid_t *asked;
	size_t asked_count;
	struct process_id *online;
	size_t online_count;
};

static void identify(struct peer_lookup *inquiry, struct gate_peer *suspect)
{
	struct snapshot *findings = inquiry->findings;
	struct procfs_stat stat;

	if (!procfs_read_stat(inquiry->root_fd, suspect->id.pid, &stat)) {
		suspect->is_gone = kill(suspect->id.pid, 0) && errno == ESRCH;
		return;
	}
	suspect->is_new = !process_id_equal(suspect->id, stat.id);
	suspect->is_gone = suspect->is_new && !suspect->is_asked;
	suspect->id = stat.id;
	if (!suspect->is_gone)
		ARENA_PUSH(findings->arena, findings->processes, findings->process_count)->id =
			stat.id;
}

static void inquire(void *state)
{
	struct peer_lookup *inquiry = state;
	struct sample_request round = { .now_ns = clock_now_ns(&system_clock),
					.timeout_ns = TIMEOUT_NS };

	snapshot_release(inquiry->findings);
	inquiry->findings = draft_new();
	for_each(suspect, inquiry->suspects, inquiry->count)
		identify(inquiry, suspect);
	inquiry->identity->fill(inquiry->identity, inquiry->findings, &round);
	draft_sort_processes(inquiry->findings);
	thread_wakeup_signal(inquiry->bell_fd);
}

static void release_inquiry(void *state)
{
	struct peer_lookup *inquiry = state;

	inquiry->identity->close(inquiry->identity);
	snapshot_release(inquiry->findings);
	files_close(&inquiry->root_fd);
	close(inquiry->bell_fd);
	free(inquiry->suspects);
	free(inquiry);
}

static struct gate_peer *suspect_of(struct peer_lookup *inquiry, pid_t pid)
{
	for_each(suspect, inquiry->suspects, inquiry->count)
		if (suspect->id.pid == pid)
			return suspect;
	return ARRAY_PUSH(inquiry->suspects, inquiry->count);
}

void peer_check_review(struct peer_check *peers)
{
	struct peer_lookup *inquiry = peers->inquiry;

	if (peers->is_inquiring || (!peers->online_count && !peers->asked_count))
		return;
	inquiry->count = 0;
	for_each(id, peers->online, peers->online_count)
		ARRAY_PUSH(inquiry->suspects, inquiry->count)->id = *id;
	for_each(pid, peers->asked, peers->asked_count) {
		struct gate_peer *suspect = suspect_of(inquiry, *pid);

		suspect->id.pid = *pid;
		suspect->is_asked = true;
	}
	peers->asked_count = 0;
	peers->is_inquiring = true;
	worker_begin(peers->worker);
}

void peer_check_ask(struct peer_check *peers, pid_t pid)
{
	*ARRAY_PUSH(peers->asked, peers->asked_count) = pid;
	peer_check_review(peers);
}

/* Returns whether it is online. One that /proc hides cannot be shown to be offline. */
static bool judge(struct peer_check *peers, const struct gate_peer *suspect)
{
	const struct process *process = snapshot_process(peers->inquiry->findings, suspect->id.pid);
	struct role_decision verdict = { .role = ROLE_NONE };

	if (process)
		verdict = control_judge(peers->parts->control, process);
	if (verdict.role == ROLE_OFFLINE)
		peers->handle(peers->context, suspect->id.pid, PEER_OFFLINE, verdict.reason);
	else if (suspect->is_asked)
		peers->handle(peers->context, suspect->id.pid,
			      suspect->is_gone ? PEER_GONE : PEER_WELCOME, NULL);
	return verdict.role != ROLE_OFFLINE && !suspect->is_gone && suspect->id.start_time;
}

static void conclude(void *context)
{
	struct peer_check *peers = context;
	struct peer_lookup *inquiry = peers->inquiry;

	/* The bell rings a moment before the worker is idle, and stays rung until then. */
	if (!peers->is_inquiring || !worker_wait(peers->worker, NS_PER_MS))
		return;
	thread_wakeup_clear(inquiry->bell_fd);
	size_t count_before = peers->online_count;
	bool has_news = false;

	peers->online_count = 0;
	for_each(suspect, inquiry->suspects, inquiry->count) {
		if (!judge(peers, suspect) || peers->online_count == LIMIT_PROCESSES)
			continue;
		*ARRAY_PUSH(peers->online, peers->online_count) = suspect->id;
		has_news |= suspect->is_new;
	}
	if (has_news || peers->online_count != count_before) {
		control_infer_online(peers->parts->control, ORIGIN, peers->online,
				     peers->online_count);
		events_wake(peers->parts->context->events);
	}
	peers->is_inquiring = false;
	if (peers->asked_count)
		peer_check_review(peers);
}

/* Peers are real processes, in the demo too, and the kernel names them in our pid namespace. */
static struct peer_lookup *open_inquiry(void)
{
	struct peer_lookup *inquiry = memory_alloc(1, sizeof(*inquiry));

	inquiry->root_fd = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	inquiry->bell_fd = thread_wakeup_open();
	inquiry->identity =
		identity_source_open(&(struct source_context){ .root_fd = inquiry->root_fd });
	return inquiry;
}

struct peer_check *peer_check_new(const struct gate_parts *parts, peer_handler *handle,
				  void *context)
{
	struct peer_check *peers = memory_alloc(1, sizeof(*peers));

	*peers = (struct peer_check){ parts, handle, context, .inquiry = open_inquiry() };
	peers->worker = worker_new("gate-peers", inquire, release_inquiry, peers->inquiry);
	loop_watch(parts->loop, peers->inquiry->bell_fd, POLLIN, conclude, peers);
	return peers;
}

void peer_check_free(struct peer_check *peers)
{
	loop_unwatch(peers->parts->loop, peers->inquiry->bell_fd);
	worker_abandon(peers->worker);
	control_infer_online(peers->parts->control, ORIGIN, NULL, 0);
	free(peers->asked);
	free(peers->online);
	free(peers);
}
