#include "control/admin/admin.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/procfs.h"
#include "control/actions/audit.h"
#include "control/admin/follower.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"

/* The control thread counts as stuck once it has left a snapshot waiting for this long. */
#define STUCK_NS (15 * NS_PER_S)
#define OPENING_TIMEOUT_NS (2 * NS_PER_S)

struct admin {
	struct source source;
	const struct source_context *context;
	struct audit audit;
	struct admin_server server;
	struct governor_watcher watcher;
	struct source *follower; /* NULL unless this program may follow a live governor */
	_Atomic(const struct snapshot *) posted; /* the snapshot that the loop has yet to get */
	int64_t posted_ns;
};

/* A console has the governor lock only while its governor is on. */
static bool on_governor_start(void *context, struct error *error)
{
	return admin_server_open(&((struct admin *)context)->server, false, error);
}

static void on_governor_stop(void *context)
{
	admin_server_close(&((struct admin *)context)->server);
}

static void receive_snapshot(void *context)
{
	struct admin *admin = context;

	snapshot_release(admin->server.snapshot);
	admin->server.snapshot = atomic_exchange(&admin->posted, NULL);
}

void admin_observe(struct admin *admin, const struct snapshot *snapshot)
{
	const struct snapshot *unread = atomic_exchange(&admin->posted, snapshot_retain(snapshot));

	snapshot_release(unread);
	if (unread)
		return;
	admin->posted_ns = clock_now_ns(admin->context->clock);
	loop_post(admin->server.loop, receive_snapshot, admin);
}

/*
 * Reports the source as stale if the control thread is stuck, which the daemon's watchdog acts on.
 */
static void report_control_thread(struct admin *admin, struct snapshot *draft, int64_t now_ns)
{
	int64_t waited_ns = admin->posted ? MAX(now_ns - admin->posted_ns, 0) : 0;
	const char *reason = NULL;

	if (waited_ns > STUCK_NS)
		reason = arena_format(draft->arena,
				      "its thread has been stuck for %s; restart serve",
				      units_duration(waited_ns).text);
	draft_set_source(draft, ADMIN_SOURCE, reason ? SOURCE_STALE : SOURCE_OK,
			 known_int(waited_ns / NS_PER_MS), reason);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct admin *admin = CONTAINER_OF(source, struct admin, source);

	if (admin->follower)
		admin->follower->fill(admin->follower, draft, request);
	else if (admin->context->flags.owns_governor)
		report_control_thread(admin, draft, request->now_ns);
}

/* Sources are closed before the governor, which the upkeep must not outlive. */
static void close_source(struct source *source)
{
	admin_upkeep_finish(&CONTAINER_OF(source, struct admin, source)->server.upkeep);
}

/* The lock names its owner by pid, so it is of use only in the host's pid namespace. */
static bool can_use_governor_lock(void)
{
	return geteuid() == 0 && procfs_in_host_pid_namespace();
}

static bool is_governed_by_another(void)
{
	pid_t owner = governor_lock_find_owner().pid;

	return owner && owner != getpid();
}

bool admin_owner_reads_fifo(const char *path)
{
	struct admin_request request = { .verb = ADMIN_STATUS };
	struct error ignored;
	struct stat file;

	if (!can_use_governor_lock() || !is_governed_by_another() || stat(path, &file) ||
	    !S_ISFIFO(file.st_mode))
		return false;
	const struct snapshot *answer = admin_client_send(&request, OPENING_TIMEOUT_NS, &ignored);
	bool has_source = answer && snapshot_source(answer, strbuf_format("latency:%s", path).text);

	snapshot_release(answer);
	return has_source;
}

static bool serve_or_follow(struct admin *admin, const struct source_context *context,
			    struct error *error)
{
	if (context->flags.owns_governor)
		return admin_server_open(&admin->server, true, error);
	if (!context->flags.follows_governor)
		return true;
	admin->follower = follower_open(context);
	admin->watcher = (struct governor_watcher){ .starting = on_governor_start,
						    .stopped = on_governor_stop,
						    .context = admin };
	governor_watch(admin->server.governor, &admin->watcher);
	return true;
}

struct admin *admin_open(const struct source_context *context, struct loop *loop,
			 struct governor *governor, struct error *error)
{
	struct admin *admin = memory_alloc(1, sizeof(*admin));

	admin->source = (struct source){ fill_snapshot, close_source };
	admin->context = context;
	audit_init(&admin->audit, context);
	admin_server_init(&admin->server, loop, governor, &admin->audit);
	if (!context->is_live || !can_use_governor_lock() || serve_or_follow(admin, context, error))
		return admin;
	admin_close(admin);
	return NULL;
}

void admin_close(struct admin *admin)
{
	admin_server_finish(&admin->server);
	if (admin->follower)
		admin->follower->close(admin->follower);
	free(admin);
}

struct source *admin_source(struct admin *admin)
{
	return &admin->source;
}

bool admin_is_following(const struct admin *admin)
{
	return admin->follower && is_governed_by_another();
}

void admin_watch_reloads(struct admin *admin, admin_reload_fn *listener, void *context)
{
	admin->server.reload_listener = listener;
	admin->server.reload_context = context;
}

/* The holders report a resume only for a job with a claim, and one that is paused has none. */
void admin_note_resume(void *context, pid_t pid)
{
	struct admin *admin = context;

	if (governor_is_on(admin->server.governor))
		governor_note_resume(admin->server.governor, pid);
	else if (admin->context->is_live)
		admin_client_send_notice(pid);
}

/* Under --readonly the action goes to our own governor, which refuses it. */
void admin_act(struct admin *admin, const struct action *action)
{
	struct admin_request request = {
		.verb = action->kind == ACTION_GOVERNOR_ON ? ADMIN_ON : ADMIN_OFF,
	};

	if (admin->context->settings->readonly || !admin_is_following(admin)) {
		governor_act(admin->server.governor, action);
		return;
	}
	text_format(request.who, sizeof(request.who), "%s", admin->audit.who);
	follower_forward(admin->follower, &request);
}
