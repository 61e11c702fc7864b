#include "control/admin/admin_upkeep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "control/admin/admin_server.h"
#include "control/admin/exclusion_file.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "qos/text.h"

#define UPKEEP_NS NS_PER_S
#define EVENT_KIND "governor-files"

/* What one run on the worker is given, and what it finds. */
struct upkeep_run {
	uint64_t tenure;
	struct governor_lock lock; /* a copy, whose descriptors are not used */
	bool restores, is_changed;
	struct exclusions list; /* a copy of the governor's; with `restores`, what was read */
	uint64_t version;	/* of the governor's list when it was copied */

	bool is_lock_intact, is_done;
	struct exclusions exited;
	struct error error; /* it has no text if all went well */
};

static void clear_run(struct upkeep_run *run)
{
	exclusions_clear(&run->list);
	exclusions_clear(&run->exited);
}

static void release_run(void *state)
{
	clear_run(state);
	free(state);
}

/* In doubt, as when descriptors have run out, the process counts as alive and stays turned off. */
static bool has_exited(int root_fd, struct process_id id)
{
	struct procfs_stat stat;

	errno = 0;
	if (!procfs_read_stat(root_fd, id.pid, &stat))
		return errno == ENOENT || errno == ESRCH;
	return !process_id_equal(stat.id, id);
}

static void update_file(int root_fd, struct upkeep_run *run)
{
	for_each(entry, run->list.items, run->list.count)
		if (has_exited(root_fd, entry->id))
			exclusions_add(&run->exited, entry->id, entry->who);
	run->is_done = (!run->is_changed && exclusion_file_exists(root_fd)) ||
		       exclusion_file_write(root_fd, &run->list, &run->error);
}

/* This runs on the worker. Without the lock, the file may be another governor's. */
static void check_files(void *state)
{
	struct upkeep_run *run = state;

	run->is_lock_intact = governor_lock_is_intact(&run->lock);
	run->is_done = !run->restores && !run->is_changed && !run->list.count;
	if (!run->is_lock_intact || run->is_done)
		return;
	int root_fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root_fd < 0)
		error_set(
			&run->error, STATUS_FAILED,
			"cannot keep the list of jobs that are turned off: %s; check the limit on "
			"open files",
			strerror(errno));
	else if (run->restores)
		run->is_done = exclusion_file_read(root_fd, &run->list, &run->error) !=
			       EXCLUSION_FILE_RETRY;
	else
		update_file(root_fd, run);
	files_close(&root_fd);
}

static void run_at(struct admin_upkeep *upkeep, int64_t delay_ns)
{
	struct loop *loop = upkeep->server->loop;

	loop_arm(loop, &upkeep->timer, loop_now_ns(loop) + delay_ns);
}

static void begin_run(void *context)
{
	struct admin_upkeep *upkeep = context;
	const struct exclusions *list = governor_exclusions(upkeep->server->governor);
	struct upkeep_run *run = upkeep->run.state;

	if (upkeep->run.is_running)
		return;
	clear_run(run);
	*run = (struct upkeep_run){
		.tenure = upkeep->tenure,
		.lock = upkeep->server->node_lock,
		.restores = !upkeep->has_restored,
		.is_changed = list->version != upkeep->saved_version,
		.version = list->version,
	};
	if (!run->restores)
		exclusions_add_all(&run->list, list);
	async_read_begin(&upkeep->run, loop_now_ns(upkeep->server->loop), 0);
}

static void report_trouble(struct admin_upkeep *upkeep, const struct error *trouble)
{
	if (trouble->text[0] && !text_equal(trouble->text, upkeep->trouble.text))
		audit_event(upkeep->audit, EVENT_ERROR, EVENT_KIND, 0, "governor: %s",
			    trouble->text);
	upkeep->trouble = *trouble;
}

static void switch_governor(struct admin_upkeep *upkeep, bool on)
{
	struct error error;

	if (!governor_switch(upkeep->server->governor, on, 0, "gputop-qos", &error))
		report_trouble(upkeep, &error);
}

/* Two governors would hold jobs by different signals, so the one without the lock turns off. */
static void yield_to_owner(struct admin_upkeep *upkeep)
{
	struct error trouble;

	if (upkeep->has_yielded)
		return;
	upkeep->has_yielded = true;
	upkeep->was_on = governor_is_on(upkeep->server->governor);
	error_set(&trouble, STATUS_FAILED,
		  "another gputop-qos took the governor lock while it was deleted, so this one "
		  "stops governing; end one of the two");
	report_trouble(upkeep, &trouble);
	if (upkeep->was_on)
		switch_governor(upkeep, false);
}

/* Returns whether the lock and the socket are ours again. */
static bool repair_lock(struct admin_upkeep *upkeep)
{
	bool turns_on = upkeep->has_yielded && upkeep->was_on;
	struct error error;
	enum governor_lock_result result = admin_server_relock(upkeep->server, &error);

	if (result != GOVERNOR_LOCK_HELD) {
		admin_server_send_held_replies(upkeep->server, UINT64_MAX, &error);
		if (result == GOVERNOR_LOCK_TAKEN)
			yield_to_owner(upkeep);
		else
			report_trouble(upkeep, &error);
		return false;
	}
	audit_event(upkeep->audit, EVENT_WARNING, EVENT_KIND, 0,
		    "governor: its lock or socket in " CONTROL_FOLDER " was lost, and is back");
	/* The other governor may have turned jobs off or on, so its file replaces our list. */
	if (upkeep->has_yielded)
		admin_upkeep_start(upkeep);
	if (turns_on)
		switch_governor(upkeep, true);
	return true;
}

static void apply_result(struct admin_upkeep *upkeep, const struct upkeep_run *run)
{
	struct governor *governor = upkeep->server->governor;

	report_trouble(upkeep, &run->error);
	if (!run->is_done) {
		admin_server_send_held_replies(upkeep->server, run->version, &run->error);
	} else if (run->restores) {
		upkeep->has_restored = true;
		governor_restore_exclusions(governor, &run->list);
	} else {
		upkeep->saved_version = run->version;
		admin_server_send_held_replies(upkeep->server, run->version, NULL);
	}
	for_each(entry, run->exited.items, run->exited.count)
		governor_forget_exclusion(governor, entry->id);
}

static void collect_run(void *owner)
{
	struct admin_upkeep *upkeep = owner;
	const struct upkeep_run *run = upkeep->run.state;
	bool is_urgent = true;

	if (!upkeep->is_started)
		return;
	if (run->tenure == upkeep->tenure && !run->is_lock_intact) {
		is_urgent = repair_lock(upkeep);
	} else if (run->tenure == upkeep->tenure) {
		apply_result(upkeep, run);
		is_urgent = (run->restores && run->is_done) ||
			    governor_exclusions(upkeep->server->governor)->version != run->version;
	}
	/* A console's server closes when its governor turns off. */
	if (upkeep->is_started)
		run_at(upkeep, is_urgent ? 0 : UPKEEP_NS);
}

void admin_upkeep_init(struct admin_upkeep *upkeep, struct admin_server *server,
		       const struct audit *audit)
{
	static const struct async_read_ops ops = {
		.thread_name = "admin-upkeep",
		.run = check_files,
		.collect = collect_run,
		.release = release_run,
	};

	*upkeep = (struct admin_upkeep){
		.server = server,
		.audit = audit,
		.timer = { .handle = begin_run, .context = upkeep },
	};
	async_read_init(&upkeep->run, &ops, memory_alloc(1, sizeof(struct upkeep_run)), upkeep);
	async_read_collect_on_loop(&upkeep->run, server->loop);
}

void admin_upkeep_finish(struct admin_upkeep *upkeep)
{
	admin_upkeep_stop(upkeep);
	async_read_close(&upkeep->run);
	upkeep->run = (struct async_read){ 0 };
}

void admin_upkeep_start(struct admin_upkeep *upkeep)
{
	upkeep->is_started = true;
	upkeep->tenure++;
	upkeep->has_restored = upkeep->has_yielded = false;
	governor_await_exclusions(upkeep->server->governor);
	upkeep->saved_version = governor_exclusions(upkeep->server->governor)->version;
	run_at(upkeep, 0);
}

void admin_upkeep_stop(struct admin_upkeep *upkeep)
{
	upkeep->is_started = false;
	loop_arm(upkeep->server->loop, &upkeep->timer, TIME_NEVER);
}

bool admin_upkeep_save(struct admin_upkeep *upkeep)
{
	if (!upkeep->is_started ||
	    governor_exclusions(upkeep->server->governor)->version == upkeep->saved_version)
		return false;
	run_at(upkeep, 0);
	return true;
}
