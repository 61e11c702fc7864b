#include "hold/client/force_resume.h"

#include <signal.h>
#include <stdlib.h>

#include "hold/client/repair_request.h"
#include "hold/protocol/error_text.h"
#include "qos/memory.h"

/* Looking at the tracer works on every kernel, and shows the very thing that we wait for. */
#define LOOK_NS (5 * NS_PER_MS)
#define KILL_AFTER_NS (3 * NS_PER_S)
#define GIVE_UP_AFTER_NS (30 * NS_PER_S)
#define MAX_RESCUES 16

enum resume_stage {
	STAGE_LEAVING,
	STAGE_LEFT,
	STAGE_RESCUE,
	STAGE_DONE
};

struct resume_entry {
	enum resume_stage stage;
	struct process_id process, holder;
	struct repair_request repair;
	bool killed;
	int64_t took_ns;
	struct hold_outcome outcome;
	char message[HOLD_ERROR_TEXT_SIZE];
};

struct force_resume {
	struct force_resume **list, *next;
	struct holder_launcher *launcher;
	struct resume_entry *entries;
	size_t count;
	int64_t start_ns;
	struct loop_timer timer;
	holders_released_fn *done;
	void *context;
};

static void ask_to_leave(struct force_resume *release, struct resume_entry *entry)
{
	/* A process that is gone has no hold, and one under a foreign tracer none of ours. */
	if (holder_process_find(release->launcher, entry->process, &entry->holder).cause) {
		entry->stage = STAGE_DONE;
	} else if (entry->holder.pid) {
		holder_process_signal(release->launcher, entry->holder, SIGTERM);
		holder_process_signal(release->launcher, entry->holder, SIGCONT);
	} else {
		entry->stage = STAGE_LEFT;
	}
}

static void watch_holder(struct force_resume *release, struct resume_entry *entry)
{
	struct process_id holder;

	holder_process_find(release->launcher, entry->process, &holder);
	entry->took_ns = loop_now_ns(release->launcher->loop) - release->start_ns;
	if (!process_id_equal(holder, entry->holder)) {
		entry->stage = STAGE_LEFT;
	} else if (entry->took_ns >= GIVE_UP_AFTER_NS) {
		entry->outcome = hold_outcome(HOLD_UNKILLABLE, holder.pid);
		entry->stage = STAGE_DONE;
	} else if (entry->took_ns >= KILL_AFTER_NS && !entry->killed) {
		holder_process_signal(release->launcher, holder, SIGKILL);
		entry->killed = true;
	}
}

static void report(struct force_resume *release)
{
	struct holders_released *results = memory_alloc(release->count + 1, sizeof(*results));

	for (size_t i = 0; i < release->count; i++) {
		struct resume_entry *entry = &release->entries[i];

		results[i] = (struct holders_released){
			.pid = entry->process.pid,
			.held = entry->holder.pid != 0,
			.killed = entry->killed,
			.repaired = entry->repair.repaired,
			.cause = entry->outcome.cause,
			.message =
				hold_error_text(entry->outcome, entry->process.pid, entry->message),
			.took_ns = entry->took_ns,
		};
	}
	release->done(release->context, results, release->count);
	free(results);
	force_resume_free(release);
}

static void advance(void *context)
{
	struct force_resume *release = context;
	struct loop *loop = release->launcher->loop;
	size_t rescues = 0, done = 0;

	for_each(entry, release->entries, release->count)
		rescues += entry->repair.running;
	for_each(entry, release->entries, release->count) {
		if (entry->stage == STAGE_LEAVING)
			watch_holder(release, entry);
		if (entry->stage == STAGE_LEFT && rescues++ < MAX_RESCUES) {
			repair_request_start(&entry->repair, release->launcher, entry->process,
					     advance, release);
			entry->stage = STAGE_RESCUE;
		}
		if (entry->stage == STAGE_RESCUE && !entry->repair.running) {
			entry->outcome = entry->repair.outcome;
			entry->stage = STAGE_DONE;
		}
		done += entry->stage == STAGE_DONE;
	}
	if (done == release->count)
		report(release);
	else
		loop_arm(loop, &release->timer, loop_now_ns(loop) + LOOK_NS);
}

void force_resume_start(struct force_resume **list, struct holder_launcher *launcher,
			const struct process_id *processes, size_t count, holders_released_fn *done,
			void *context)
{
	struct force_resume *release = memory_alloc(1, sizeof(*release));
	struct hold_outcome refusal = holder_process_check_caller();

	*release = (struct force_resume){
		.list = list,
		.next = *list,
		.launcher = launcher,
		.entries = memory_alloc(count + 1, sizeof(*release->entries)),
		.count = count,
		.start_ns = loop_now_ns(launcher->loop),
		.timer = { .handle = advance, .context = release },
		.done = done,
		.context = context,
	};
	*list = release;
	for (size_t i = 0; i < count; i++) {
		struct resume_entry *entry = &release->entries[i];

		entry->process = processes[i];
		entry->outcome = refusal;
		if (refusal.cause)
			entry->stage = STAGE_DONE;
		else
			ask_to_leave(release, entry);
	}
	loop_arm(launcher->loop, &release->timer, 0);
}

void force_resume_free(struct force_resume *release)
{
	struct force_resume **link = release->list;

	while (*link != release)
		link = &(*link)->next;
	*link = release->next;
	for_each(entry, release->entries, release->count)
		repair_request_forget(&entry->repair);
	loop_arm(release->launcher->loop, &release->timer, TIME_NEVER);
	free(release->entries);
	free(release);
}
