/*
 * The demo's implementation of hold/client/holders.h. It keeps each simulated process's claims with
 * the real holder's state machine, starts no process and calls no driver. Each operation is
 * answered after a made-up preemption time.
 *
 * demo.h declares demo_holders_create(), which monitor/wiring.c calls on the main thread at the
 * start. The actions and the governor then use the operations on the control thread.
 */
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "hold/protocol/error_text.h"
#include "monitor/demo/node.h"
#include "qos/memory.h"

#define PREEMPTION_NS (1800 * NS_PER_US)
#define HOLDER_PID_OFFSET 100000

struct demo_claim {
	uint64_t id;
	struct holders_request request; /* notify is NULL once the claimant has left */
	struct process_id *processes;
	enum hold_cause refusal, release_cause;
	bool placed, suspended;
	int64_t asked_ns; /* of a call that has yet to be answered, or 0 */
	LIST_ENTRY(demo_claim) link;
};

struct demo_holders {
	struct holders holders;
	struct demo *demo;
	LIST_HEAD(, demo_claim) claims;
	uint64_t last_id;
	struct loop_timer timer;
};

struct demo_release {
	holders_released_fn *done;
	void *context;
	size_t count;
	struct holders_released results[];
};

static struct demo_holders *self_of(struct holders *holders)
{
	return CONTAINER_OF(holders, struct demo_holders, holders);
}

static int slot_of(const struct demo_process *process, uint64_t id)
{
	for (int slot = 0; process && slot < HOLD_MAX_CLAIMS; slot++)
		if (process->claims.slots[slot].phase != CLAIM_FREE &&
		    process->claims.slots[slot].id == id)
			return slot;
	return -1;
}

static void step_ranks(struct demo_holders *self, const struct demo_claim *claim,
		       enum claims_event_type type)
{
	struct claims_event event = { type, .id = claim->id, getpid(), claim->request.terms };

	pthread_mutex_lock(&self->demo->lock);
	for_each(id, claim->processes, claim->request.count) {
		struct demo_process *process = demo_node_find(self->demo, *id);

		if (!process)
			continue;
		event.slot = type == CLAIMS_PLACE ? claims_spare_slot(&process->claims)
						  : slot_of(process, claim->id);
		claims_step(&process->claims, &event, loop_now_ns(self->demo->loop));
	}
	pthread_mutex_unlock(&self->demo->lock);
}

static void apply_claims_soon(struct demo_holders *self)
{
	int64_t due_ns = loop_now_ns(self->demo->loop) + PREEMPTION_NS;

	if (!self->timer.armed || due_ns < self->timer.due_ns)
		loop_arm(self->demo->loop, &self->timer, due_ns);
}

static struct demo_claim *apply_request(struct holders *holders, uint64_t id,
					enum claims_event_type type)
{
	struct demo_holders *self = self_of(holders);
	struct demo_claim *claim;

	LIST_FOREACH(claim, &self->claims, link)
		if (claim->id == id)
			break;
	if (!claim)
		return NULL;
	claim->asked_ns = loop_now_ns(self->demo->loop);
	step_ranks(self, claim, type);
	apply_claims_soon(self);
	return claim;
}

/* Fills in the claim's present state. Returns why it has ended, or HOLD_OK if it has not. */
static enum hold_cause read_claim_state(struct demo_holders *self, const struct demo_claim *claim,
					struct holders_event *event)
{
	if (claim->refusal || claim->release_cause)
		return claim->refusal ? claim->refusal : claim->release_cause;
	for_each(id, claim->processes, claim->request.count) {
		const struct demo_process *process = demo_node_find(self->demo, *id);
		int slot = slot_of(process, claim->id);

		if (slot < 0)
			return HOLD_RELEASED;
		const struct claim *kept = &process->claims.slots[slot];

		if (!claims_is_live(kept))
			return kept->cause;
		event->queues += demo_node_queue_count(process);
		event->in_min_run = kept->suspending && !process->claims.suspended;
		event->suspended = kept->suspending && process->claims.suspended;
		event->deadline_ns = kept->deadline_ns;
	}
	return HOLD_OK;
}

/* Tells the claimant what has changed. Returns whether the claim is still in force. */
static bool report_claim(struct demo_holders *self, struct demo_claim *claim, int64_t now_ns)
{
	struct holders_event event = { .claim = claim->id, .pid = claim->processes[0].pid };
	char message[HOLD_ERROR_TEXT_SIZE];

	event.cause = read_claim_state(self, claim, &event);
	if (!event.cause && !claim->asked_ns && event.suspended == claim->suspended)
		return true;
	if (event.cause) {
		event.type = claim->placed ? HOLDERS_ENDED : HOLDERS_REFUSED;
		event.suspended = event.in_min_run = false;
		step_ranks(self, claim, CLAIMS_PEER_ENDED);
		step_ranks(self, claim, CLAIMS_END_REPORTED);
	} else {
		event.type = claim->placed ? HOLDERS_CHANGED : HOLDERS_PLACED;
	}
	event.message = hold_error_text(hold_outcome(event.cause, 0), event.pid, message);
	event.took_ns = claim->asked_ns ? now_ns - claim->asked_ns : 0;
	event.driver_ns = event.suspended != claim->suspended ? PREEMPTION_NS : 0;
	claim->placed = true;
	claim->suspended = event.suspended;
	claim->asked_ns = 0;
	if (claim->request.notify)
		claim->request.notify(claim->request.context, &event);
	return !event.cause;
}

static void free_claim(struct demo_claim *claim)
{
	LIST_REMOVE(claim, link);
	free(claim->processes);
	free(claim);
}

/* Brings the simulated queues in line with the claims, and reports to the claimants. */
static void apply_claims(void *context)
{
	struct demo_holders *self = context;
	struct demo *demo = self->demo;
	int64_t now_ns = loop_now_ns(demo->loop), next_ns = TIME_NEVER;

	pthread_mutex_lock(&demo->lock);
	for_each(process, demo->processes, demo->process_count) {
		demo_node_apply_claims(process, now_ns);
		next_ns = MIN(next_ns, claims_next_ns(&process->claims));
	}
	pthread_mutex_unlock(&demo->lock);
	demo_service_change_speed(demo, now_ns);
	loop_arm(demo->loop, &self->timer, next_ns);
	for (struct demo_claim *claim = LIST_FIRST(&self->claims), *next; claim; claim = next) {
		next = LIST_NEXT(claim, link);
		/* If a callback has just made a new request on this claim, the next pass replies.
		 */
		if (claim->asked_ns > now_ns || report_claim(self, claim, now_ns))
			continue;
		free_claim(claim);
		apply_claims_soon(self);
	}
}

static uint64_t place_claim(struct holders *holders, const struct holders_request *request)
{
	struct demo_holders *self = self_of(holders);
	struct demo_claim *claim = memory_alloc(1, sizeof(*claim));

	*claim = (struct demo_claim){
		.id = ++self->last_id,
		.request = *request,
		.processes = memory_alloc(request->count, sizeof(*claim->processes)),
	};
	LIST_INSERT_HEAD(&self->claims, claim, link);
	for (size_t i = 0; i < request->count; i++) {
		const struct demo_process *process =
			demo_node_find(self->demo, request->processes[i]);

		claim->processes[i] = request->processes[i];
		if (!process || claims_spare_slot(&process->claims) < 0)
			claim->refusal = process ? HOLD_TOO_MANY_CLAIMS : HOLD_NO_PROCESS;
	}
	if (!claim->refusal) {
		step_ranks(self, claim, CLAIMS_PLACE);
		step_ranks(self, claim, CLAIMS_ATTACH);
	}
	apply_request(holders, claim->id, request->running ? CLAIMS_RUN : CLAIMS_SUSPEND);
	return claim->id;
}

static void toggle_claim(struct holders *holders, uint64_t id, bool suspend)
{
	apply_request(holders, id, suspend ? CLAIMS_SUSPEND : CLAIMS_RUN);
}

static void renew_claim(struct holders *holders, uint64_t id)
{
	apply_request(holders, id, CLAIMS_RENEW);
}

static void drop_claim(struct holders *holders, uint64_t id)
{
	apply_request(holders, id, CLAIMS_DROP_AND_LINGER);
}

static void leave_claim(struct holders *holders, uint64_t id)
{
	struct demo_claim *claim = apply_request(holders, id, CLAIMS_PERSIST);

	if (!claim)
		return;
	claim->request.notify = NULL;
	step_ranks(self_of(holders), claim, CLAIMS_HANG_UP);
}

static bool inspect_process(struct holders *holders, const struct process_id *id,
			    struct hold_status *status)
{
	struct demo *demo = self_of(holders)->demo;
	const struct demo_process *process = demo_node_find(demo, *id);

	if (!process)
		return false;
	*status = (struct hold_status){
		.holder = id->pid + HOLDER_PID_OFFSET,
		.queues = demo_node_queue_count(process),
	};
	pthread_mutex_lock(&demo->lock);
	bool has_holder = claims_need(&process->claims) != CLAIMS_NEED_NOTHING;

	claims_fill_status(&process->claims, status);
	pthread_mutex_unlock(&demo->lock);
	return has_holder;
}

static int inspect_all(struct holders *holders, holders_visit_fn *visit, void *context)
{
	const struct demo *demo = self_of(holders)->demo;
	struct hold_status status;

	for_each(process, demo->processes, demo->process_count)
		if (inspect_process(holders, &process->id, &status))
			visit(context, process->id, &status);
	return 0;
}

static void announce_release(void *context)
{
	struct demo_release *release = context;

	release->done(release->context, release->results, release->count);
	free(release);
}

static bool end_all_claims(struct demo_holders *self, struct demo_process *process)
{
	bool had_holder = claims_need(&process->claims) != CLAIMS_NEED_NOTHING;
	struct demo_claim *claim;

	LIST_FOREACH(claim, &self->claims, link)
		if (claims_find(&process->claims, claim->id) >= 0)
			claim->release_cause = HOLD_RELEASED;
	pthread_mutex_lock(&self->demo->lock);
	for_each(kept, process->claims.slots, HOLD_MAX_CLAIMS)
		kept->phase = CLAIM_FREE;
	demo_node_apply_claims(process, loop_now_ns(self->demo->loop));
	pthread_mutex_unlock(&self->demo->lock);
	return had_holder;
}

static void release_holds(struct holders *holders, const struct process_id *processes, size_t count,
			  holders_released_fn *done, void *context)
{
	struct demo_holders *self = self_of(holders);
	struct demo_release *release =
		memory_alloc(1, sizeof(*release) + count * sizeof(*release->results));

	release->done = done;
	release->context = context;
	release->count = count;
	for (size_t i = 0; i < count; i++) {
		struct demo_process *process = demo_node_find(self->demo, processes[i]);

		release->results[i] = (struct holders_released){
			.pid = processes[i].pid,
			.held = process && end_all_claims(self, process),
			.message = "",
			.took_ns = PREEMPTION_NS,
		};
	}
	apply_claims_soon(self);
	loop_post(self->demo->loop, announce_release, release);
}

static void destroy_holders(struct holders *holders)
{
	struct demo_holders *self = self_of(holders);

	loop_arm(self->demo->loop, &self->timer, TIME_NEVER);
	for (struct demo_claim *claim = LIST_FIRST(&self->claims), *next; claim; claim = next) {
		next = LIST_NEXT(claim, link);
		free_claim(claim);
	}
	free(self);
}

struct holders *demo_holders_create(struct demo *demo)
{
	static const struct holders_ops ops = {
		.place = place_claim,
		.toggle = toggle_claim,
		.renew = renew_claim,
		.drop = drop_claim,
		.leave = leave_claim,
		.inspect = inspect_process,
		.inspect_all = inspect_all,
		.release = release_holds,
		.destroy = destroy_holders,
	};
	struct demo_holders *self = memory_alloc(1, sizeof(*self));

	self->holders.ops = &ops;
	self->demo = demo;
	self->timer = (struct loop_timer){ .handle = apply_claims, .context = self };
	return &self->holders;
}
