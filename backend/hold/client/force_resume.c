#include "hold/client/force_resume.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "hold/client/holder_process.h"
#include "hold/client/repair_request.h"
#include "hold/protocol/error_text.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"

/* We poll for the holder's end, since that works on every kernel and needs no descriptor. */
#define POLL_INTERVAL_NS (5 * NS_PER_MS)
#define KILL_AFTER_NS (3 * NS_PER_S)
#define GIVE_UP_AFTER_NS (30 * NS_PER_S)
#define MAX_REPAIRS 16 /* at one time: each is a process and a descriptor */

enum resume_stage {
	STAGE_NEW,
	STAGE_LEAVING, /* its holder has been signalled */
	STAGE_LEFT,    /* it has no holder, and waits for its turn to be repaired */
	STAGE_REPAIR,
	STAGE_DONE
};

/* How far the resume of one process has come. */
struct resume_progress {
	enum resume_stage stage;
	struct process_id process, holder;
	bool killed;
	int64_t took_ns;
	struct hold_outcome outcome;
};

/* One pass over the holders, on the launcher's worker, which gets its own copy of the progress. */
struct resume_poll {
	struct launcher_task task;
	int64_t elapsed_ns;
	size_t count;
	struct resume_progress processes[];
};

struct resume_entry {
	struct resume_progress progress;
	struct repair_request repair;
	bool is_last_try; /* of the repair */
	char message[HOLD_ERROR_TEXT_SIZE];
};

struct force_resume {
	LIST_ENTRY(force_resume) link;
	struct holder_launcher *launcher;
	struct resume_entry *entries;
	size_t count;
	int64_t start_ns;
	size_t max_repairs; /* at one time; it falls to 1 if descriptors run out */
	struct launcher_task *poll_task;
	struct loop_timer poll_timer;
	holders_released_fn *done;
	void *context;
};

/* @search_error is a negative errno value if @holders may lack some. */
static void ask_holder_to_leave(struct resume_progress *progress, int root_fd,
				const struct holder_entry *holders, size_t count, int search_error)
{
	progress->stage = STAGE_LEFT;
	for_each(entry, holders, count) {
		if (!process_id_equal(entry->process, progress->process))
			continue;
		holder_process_signal(root_fd, entry->holder, SIGTERM);
		holder_process_signal(root_fd, entry->holder, SIGCONT);
		progress->holder = entry->holder;
		progress->stage = STAGE_LEAVING;
	}
	/* We must never report that a process is not held when we could not look. */
	if (search_error && !progress->holder.pid) {
		progress->outcome = hold_outcome(HOLD_CANNOT_LOOK, -search_error);
		progress->stage = STAGE_DONE;
	}
}

static void check_holder_left(struct resume_progress *progress, int root_fd, int64_t elapsed_ns)
{
	int has_ended = holder_process_has_ended(root_fd, progress->holder);

	progress->took_ns = elapsed_ns;
	if (has_ended > 0) {
		progress->stage = STAGE_LEFT;
	} else if (elapsed_ns >= GIVE_UP_AFTER_NS) {
		progress->outcome = has_ended ? hold_outcome(HOLD_CANNOT_LOOK, -has_ended)
					      : hold_outcome(HOLD_UNKILLABLE, progress->holder.pid);
		progress->stage = STAGE_DONE;
	} else if (elapsed_ns >= KILL_AFTER_NS && !progress->killed) {
		holder_process_signal(root_fd, progress->holder, SIGKILL);
		progress->killed = true;
	}
}

/* Runs on the launcher's worker. */
static void poll_holders(struct launcher_task *task, int root_fd)
{
	struct resume_poll *poll = CONTAINER_OF(task, struct resume_poll, task);
	struct holder_entry *holders = NULL;
	size_t count = 0;
	int search_error = 0;

	task->outcome = holder_process_check_caller();
	if (task->outcome.cause)
		return;
	if (poll->count && poll->processes[0].stage == STAGE_NEW)
		search_error = holder_identity_list(root_fd, &holders, &count);
	for_each(progress, poll->processes, poll->count) {
		if (progress->stage == STAGE_NEW)
			ask_holder_to_leave(progress, root_fd, holders, count, search_error);
		else if (progress->stage == STAGE_LEAVING)
			check_holder_left(progress, root_fd, poll->elapsed_ns);
	}
	free(holders);
}

static void report_results(struct force_resume *resume)
{
	struct holders_released *results = memory_alloc(resume->count, sizeof(*results));

	for (size_t i = 0; i < resume->count; i++) {
		struct resume_entry *entry = &resume->entries[i];
		const struct resume_progress *progress = &entry->progress;

		results[i] = (struct holders_released){
			.pid = progress->process.pid,
			.held = progress->holder.pid != 0,
			.killed = progress->killed,
			.repaired = entry->repair.repaired,
			.cause = progress->outcome.cause,
			.message = hold_error_text(progress->outcome, progress->process.pid,
						   entry->message),
			.took_ns = progress->took_ns,
		};
	}
	resume->done(resume->context, results, resume->count);
	free(results);
	force_resume_free(resume);
}

static void finish_repair(struct force_resume *resume, struct resume_entry *entry)
{
	struct hold_outcome outcome = entry->repair.outcome;

	if (outcome.detail == EMFILE && !entry->is_last_try) {
		resume->max_repairs = 1;
		entry->progress.stage = STAGE_LEFT;
		return;
	}
	entry->progress.outcome = outcome;
	entry->progress.stage = STAGE_DONE;
}

/* Starts the repairs that are due, and reports once every process is done. */
static void advance_repairs(void *context)
{
	struct force_resume *resume = context;
	size_t repairs = 0, done = 0;

	for_each(entry, resume->entries, resume->count) {
		repairs += entry->repair.running;
		if (entry->progress.stage == STAGE_REPAIR && !entry->repair.running)
			finish_repair(resume, entry);
	}
	for_each(entry, resume->entries, resume->count) {
		struct resume_progress *progress = &entry->progress;

		if (progress->stage == STAGE_LEFT && repairs++ < resume->max_repairs) {
			entry->is_last_try = resume->max_repairs == 1;
			repair_request_start(&entry->repair, resume->launcher, progress->process,
					     advance_repairs, resume);
			progress->stage = STAGE_REPAIR;
		}
		done += progress->stage == STAGE_DONE;
	}
	if (done == resume->count)
		report_results(resume);
}

static void on_poll_result(void *owner, struct launcher_task *task)
{
	struct resume_poll *poll = CONTAINER_OF(task, struct resume_poll, task);
	struct force_resume *resume = owner;
	struct loop *loop = resume->launcher->loop;

	resume->poll_task = NULL;
	for (size_t i = 0; i < resume->count; i++) {
		struct resume_progress *progress = &resume->entries[i].progress;

		/* The later stages belong to the loop, so the worker's copy of them is stale. */
		if (progress->stage > STAGE_LEAVING)
			continue;
		*progress = poll->processes[i];
		if (task->outcome.cause) {
			progress->outcome = task->outcome;
			progress->stage = STAGE_DONE;
		}
		if (progress->stage == STAGE_LEAVING)
			loop_arm(loop, &resume->poll_timer, loop_now_ns(loop) + POLL_INTERVAL_NS);
	}
	advance_repairs(resume);
}

static void begin_poll(void *context)
{
	struct force_resume *resume = context;
	struct resume_poll *poll =
		memory_alloc(1, sizeof(*poll) + resume->count * sizeof(*poll->processes));

	poll->task = (struct launcher_task){ .run = poll_holders,
					     .finish = on_poll_result,
					     .owner = resume };
	poll->elapsed_ns = loop_now_ns(resume->launcher->loop) - resume->start_ns;
	poll->count = resume->count;
	for (size_t i = 0; i < resume->count; i++)
		poll->processes[i] = resume->entries[i].progress;
	resume->poll_task = &poll->task;
	holder_launcher_submit(resume->launcher, &poll->task);
}

void force_resume_start(struct force_resume_list *list, struct holder_launcher *launcher,
			const struct process_id *processes, size_t count, holders_released_fn *done,
			void *context)
{
	struct force_resume *resume = memory_alloc(1, sizeof(*resume));

	*resume = (struct force_resume){
		.launcher = launcher,
		.entries = memory_alloc(count, sizeof(*resume->entries)),
		.count = count,
		.max_repairs = MAX_REPAIRS,
		.start_ns = loop_now_ns(launcher->loop),
		.poll_timer = { .handle = begin_poll, .context = resume },
		.done = done,
		.context = context,
	};
	LIST_INSERT_HEAD(list, resume, link);
	for (size_t i = 0; i < count; i++)
		resume->entries[i].progress.process = processes[i];
	begin_poll(resume);
}

void force_resume_free(struct force_resume *resume)
{
	LIST_REMOVE(resume, link);
	holder_launcher_cancel(&resume->poll_task);
	for_each(entry, resume->entries, resume->count)
		repair_request_forget(&entry->repair);
	loop_arm(resume->launcher->loop, &resume->poll_timer, TIME_NEVER);
	free(resume->entries);
	free(resume);
}
