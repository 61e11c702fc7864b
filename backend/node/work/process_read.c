#include "node/work/process_read.h"

#include <stdlib.h>

#include "qos/memory.h"

/* A signal may be set, or the packet that completes it submitted, while a barrier waits. */
#define EXPLAIN_AGAIN_NS NS_PER_S
/* A sample explains only this many barriers, so that it stays short. The next takes the rest. */
#define MOST_EXPLAINED 4
/* A queue that stands still is read this often, so that its head has an age once it is watched. */
#define STILL_READ_NS (5 * NS_PER_S)

bool process_read_prepare(struct process_read *read, const struct work_process *process,
			  const bool *is_due)
{
	size_t end = 0;

	read->use_count = read->queue_count = 0;
	for (size_t i = 0; i < process->use_count; i++) {
		const struct gpu_use *use = &process->uses[i];
		size_t first = end;

		while (end < process->queue_count &&
		       process->queues[end].plan.gpu_id == use->gpu_id)
			end++;
		if (is_due[use->gpu_index])
			*ARRAY_PUSH(read->uses, read->use_count) =
				(struct use_read){ .position = i,
						   .first = first,
						   .end = end,
						   .busy_queue = use->busy_queue };
	}
	for_each(queue, process->queues, read->use_count ? process->queue_count : 0)
		*ARRAY_PUSH(read->queues, read->queue_count) = *queue;
	read->version = process->version;
	read->is_watched = process->is_watched;
	return read->use_count > 0;
}

static void read_use(struct process_read *read, struct use_read *use, struct job_memory *memory,
		     int64_t now_ns)
{
	size_t count = use->end - use->first, start = use->busy_queue;

	use->demand = DEMAND_NONE;
	for (size_t i = 0; i < count; i++) {
		size_t place = (start + i) % count;
		struct work_queue *queue = &read->queues[use->first + place];
		bool may_decide = queue->plan.may_run && use->demand != DEMAND_SOME;
		bool needs_age = queue->is_still && now_ns - queue->record.read_ns >= STILL_READ_NS;

		if (!may_decide && !read->is_watched && !needs_age)
			continue;
		work_queue_read(queue, memory, now_ns);
		if (may_decide && work_queue_has_demand(queue)) {
			use->demand = DEMAND_SOME;
			use->busy_queue = place;
		} else if (may_decide && queue->record.head.state == HEAD_UNKNOWN) {
			use->demand = DEMAND_UNKNOWN;
		}
	}
}

/* A search costs many reads, so it waits until the barrier has been seen twice. */
static bool needs_explaining(const struct head_record *record, int64_t now_ns)
{
	return record->head.state == HEAD_FOUND && record->head.packet.type == PACKET_BARRIER &&
	       record->since_ns < now_ns &&
	       (!record->explained_ns || now_ns - record->explained_ns >= EXPLAIN_AGAIN_NS);
}

void process_read_run(struct process_read *read, struct job_memory *memory, int64_t now_ns)
{
	int explained = 0;

	for_each(use, read->uses, read->use_count)
		read_use(read, use, memory, now_ns);
	for_each(queue, read->queues, read->is_watched ? read->queue_count : 0)
		if (needs_explaining(&queue->record, now_ns) && explained++ < MOST_EXPLAINED)
			work_queue_explain_barrier(queue, read->queues, read->queue_count, memory);
}

void process_read_apply(const struct process_read *read, struct work_process *process,
			uint64_t round, float seconds, int64_t now_ns)
{
	if (read->version != process->version)
		return;
	for_each(result, read->uses, read->use_count) {
		struct gpu_use *use = &process->uses[result->position];

		gpu_use_note(use, result->demand, now_ns);
		use->round = round;
		use->busy_queue = result->busy_queue;
		for (size_t i = result->first; i < result->end; i++) {
			process->queues[i].record = read->queues[i].record;
			if (read->is_watched && process->is_watched)
				work_process_count_kernel(process, &process->queues[i], seconds);
		}
	}
}

void process_read_release(struct process_read *read)
{
	free(read->queues);
	free(read->uses);
}
