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

enum stage {
	STAGE_LEAVING,
	STAGE_LEFT,
	STAGE_RESCUE,
	STAGE_DONE
};

struct entry {
	enum stage stage;
	struct process_id process, holder;
	struct rescue rescue;
	bool killed;
	int64_t took_ns;
	struct hold_outcome outcome;
	char message[EXPLAIN_SIZE];
};

struct release {
	struct release **list, *next;
	struct program *program;
	struct entry *entries;
	size_t count;
	int64_t start_ns;
	struct loop_timer timer;
	holders_released_fn *done;
	void *context;
};

static void ask_to_leave(struct release *release, struct entry *entry)
{
	/* A process that is gone has no hold, and one under a foreign tracer none of ours. */
	if (program_find(release->program, entry->process, &entry->holder).cause) {
		entry->stage = STAGE_DONE;
	} else if (entry->holder.pid) {
		program_signal(release->program, entry->holder, SIGTERM);
		program_signal(release->program, entry->holder, SIGCONT);
	} else {
		entry->stage = STAGE_LEFT;
	}
}

static void watch_holder(struct release *release, struct entry *entry)
{
	struct process_id holder;

	program_find(release->program, entry->process, &holder);
	entry->took_ns = loop_now_ns(release->program->loop) - release->start_ns;
	if (!process_id_equal(holder, entry->holder)) {
		entry->stage = STAGE_LEFT;
	} else if (entry->took_ns >= GIVE_UP_AFTER_NS) {
		entry->outcome = hold_outcome(HOLD_UNKILLABLE, holder.pid);
		entry->stage = STAGE_DONE;
	} else if (entry->took_ns >= KILL_AFTER_NS && !entry->killed) {
		program_signal(release->program, holder, SIGKILL);
		entry->killed = true;
	}
}

static void report(struct release *release)
{
	struct holders_released *results = memory_alloc(release->count + 1, sizeof(*results));

	for (size_t i = 0; i < release->count; i++) {
		struct entry *entry = &release->entries[i];

		results[i] = (struct holders_released){
			.pid = entry->process.pid,
			.held = entry->holder.pid != 0,
			.killed = entry->killed,
			.repaired = entry->rescue.repaired,
			.cause = entry->outcome.cause,
			.message =
				explain_outcome(entry->outcome, entry->process.pid, entry->message),
			.took_ns = entry->took_ns,
		};
	}
	release->done(release->context, results, release->count);
	free(results);
	release_free(release);
}

static void advance(void *context)
{
	struct release *release = context;
	struct loop *loop = release->program->loop;
	size_t rescues = 0, done = 0;

	for_each(entry, release->entries, release->count)
		rescues += entry->rescue.running;
	for_each(entry, release->entries, release->count) {
		if (entry->stage == STAGE_LEAVING)
			watch_holder(release, entry);
		if (entry->stage == STAGE_LEFT && rescues++ < MAX_RESCUES) {
			rescue_start(&entry->rescue, release->program, entry->process, advance,
				     release);
			entry->stage = STAGE_RESCUE;
		}
		if (entry->stage == STAGE_RESCUE && !entry->rescue.running) {
			entry->outcome = entry->rescue.outcome;
			entry->stage = STAGE_DONE;
		}
		done += entry->stage == STAGE_DONE;
	}
	if (done == release->count)
		report(release);
	else
		loop_arm(loop, &release->timer, loop_now_ns(loop) + LOOK_NS);
}

void release_start(struct release **list, struct program *program,
		   const struct process_id *processes, size_t count, holders_released_fn *done,
		   void *context)
{
	struct release *release = memory_alloc(1, sizeof(*release));
	struct hold_outcome refusal = program_check_caller();

	*release = (struct release){
		.list = list,
		.next = *list,
		.program = program,
		.entries = memory_alloc(count + 1, sizeof(*release->entries)),
		.count = count,
		.start_ns = loop_now_ns(program->loop),
		.timer = { .handle = advance, .context = release },
		.done = done,
		.context = context,
	};
	*list = release;
	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &release->entries[i];

		entry->process = processes[i];
		entry->outcome = refusal;
		if (refusal.cause)
			entry->stage = STAGE_DONE;
		else
			ask_to_leave(release, entry);
	}
	loop_arm(program->loop, &release->timer, 0);
}

void release_free(struct release *release)
{
	struct release **link = release->list;

	while (*link != release)
		link = &(*link)->next;
	*link = release->next;
	for_each(entry, release->entries, release->count)
		rescue_forget(&entry->rescue);
	loop_arm(release->program->loop, &release->timer, TIME_NEVER);
	free(release->entries);
	free(release);
}
