#include "control/admin/admin.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/procfs.h"
#include "control/actions/audit.h"
#include "control/admin/admin_server.h"
#include "control/admin/follower.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define STUCK_NS (15 * NS_PER_S)
#define OPENING_PATIENCE_NS (2 * NS_PER_S)

struct steering {
	struct source source;
	const struct source_context *context;
	struct settings settings; /* shares all but the list of latency sources */
	struct journal journal;
	struct desk desk;
	struct governor_watcher watcher;
	struct source *mirror; /* NULL for serve, and where there is no node to share */
	_Atomic(const struct snapshot *) posted; /* on its way to the loop */
	int64_t posted_ns;
};

static bool console_starts(void *context, struct error *error)
{
	return desk_open(&((struct steering *)context)->desk, false, error);
}

static void console_stopped(void *context)
{
	desk_close(&((struct steering *)context)->desk);
}

static void take_snapshot(void *context)
{
	struct steering *steering = context;

	snapshot_release(steering->desk.snapshot);
	steering->desk.snapshot = atomic_exchange(&steering->posted, NULL);
}

void steering_observe(struct steering *steering, const struct snapshot *snapshot)
{
	const struct snapshot *unread =
		atomic_exchange(&steering->posted, snapshot_retain(snapshot));

	snapshot_release(unread);
	if (unread)
		return;
	steering->posted_ns = clock_now_ns(steering->context->clock);
	loop_post(steering->desk.loop, take_snapshot, steering);
}

/* A snapshot that the loop has not picked up shows that it is stuck. */
static void report_own(struct steering *steering, struct snapshot *draft, int64_t now_ns)
{
	int64_t waited_ns = steering->posted ? MAX(now_ns - steering->posted_ns, 0) : 0;
	const char *reason = NULL;

	if (waited_ns > STUCK_NS)
		reason = arena_format(draft->arena,
				      "its thread has been stuck for %s; restart serve",
				      units_duration(waited_ns).text);
	draft_set_source(draft, STEERING_SOURCE, reason ? SOURCE_STALE : SOURCE_OK,
			 known_int(waited_ns / NS_PER_MS), reason);
}

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct steering *steering = CONTAINER_OF(source, struct steering, source);

	if (steering->mirror)
		steering->mirror->fill(steering->mirror, draft, round);
	else if (steering->context->mode == MONITOR_SERVE)
		report_own(steering, draft, round->now_ns);
}

static void close_source(struct source *source)
{
	struct steering *steering = CONTAINER_OF(source, struct steering, source);

	if (steering->mirror)
		steering->mirror->close(steering->mirror);
}

static bool is_fifo_of_owner(const char *path)
{
	struct steering_request request = { .verb = STEERING_STATUS };
	struct error ignored;
	struct stat file;
	char name[1024];

	if (stat(path, &file) || !S_ISFIFO(file.st_mode))
		return false;
	const struct snapshot *answer = request_send(&request, OPENING_PATIENCE_NS, &ignored);
	bool is_read = answer &&
		       snapshot_source(answer, text_format(name, sizeof(name), "latency:%s", path));

	snapshot_release(answer);
	return is_read;
}

/* Two readers of one FIFO, as from one configuration file, would each get half of its lines. */
static void leave_fifos_to_owner(struct steering *steering, struct source_context *context)
{
	struct text_list kept = { 0 };

	for_each(path, context->settings->latency.items, context->settings->latency.count)
		if (!is_fifo_of_owner(*path))
			*ARRAY_PUSH(kept.items, kept.count) = *path;
	steering->settings = *context->settings;
	steering->settings.latency = kept;
	context->settings = &steering->settings;
}

static bool join_node(struct steering *steering, struct source_context *context,
		      struct error *error)
{
	if (context->mode == MONITOR_SERVE)
		return desk_open(&steering->desk, true, error);
	if (context->mode != MONITOR_CONSOLE && context->mode != MONITOR_REPORT)
		return true;
	steering->mirror = mirror_open(context);
	steering->watcher = (struct governor_watcher){ .starting = console_starts,
						       .stopped = console_stopped,
						       .context = steering };
	governor_watch(steering->desk.governor, &steering->watcher);
	if (steering_is_following(steering))
		leave_fifos_to_owner(steering, context);
	return true;
}

struct steering *steering_open(struct source_context *context, struct loop *loop,
			       struct governor *governor, struct error *error)
{
	struct steering *steering = memory_alloc(1, sizeof(*steering));

	steering->source = (struct source){ fill, close_source };
	steering->context = context;
	journal_init(&steering->journal, context);
	desk_init(&steering->desk, loop, governor);
	if (!context->is_live || geteuid() != 0 || !procfs_in_host_pid_namespace() ||
	    join_node(steering, context, error))
		return steering;
	steering_close(steering);
	return NULL;
}

void steering_close(struct steering *steering)
{
	desk_finish(&steering->desk);
	free(steering->settings.latency.items);
	free(steering);
}

struct source *steering_source(struct steering *steering)
{
	return &steering->source;
}

bool steering_is_following(const struct steering *steering)
{
	pid_t owner = steering->mirror ? seat_find_owner().pid : 0;

	return owner && owner != getpid();
}

/* A job that is backing off has no claim, whose end would tell the governor. */
void steering_note_resume(void *context, pid_t pid)
{
	struct steering *steering = context;

	if (governor_is_on(steering->desk.governor))
		governor_note_resume(steering->desk.governor, pid);
	else if (steering->context->is_live)
		request_send_notice(pid);
}

/* Our own governor is the one to refuse under --readonly. */
void steering_act(struct steering *steering, const struct action *action)
{
	struct steering_request request = {
		.verb = action->kind == ACTION_GOVERNOR_ON ? STEERING_ON : STEERING_OFF,
	};

	if (steering->context->settings->readonly || !steering_is_following(steering)) {
		governor_act(steering->desk.governor, action);
		return;
	}
	text_format(request.who, sizeof(request.who), "%s", steering->journal.who);
	mirror_forward(steering->mirror, &request);
}
