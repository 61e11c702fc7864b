#include "control/actions/annotate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "control/actions/control_private.h"
#include "control/roles/unfit_matches.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

/* After a hold, KFD's files can take this long to show that the job runs again. */
#define SETTLE_NS (3 * NS_PER_S)

struct recent_hold {
	struct process_id id;
	int64_t seen_ns;
};

struct annotate_source {
	struct source source;
	struct control *control;
	struct unfit_matches matches;
	struct recent_hold *recent;
	size_t recent_count;
};

/* A claim that outlives its client may have been left by an earlier process with our pid. */
static bool is_ours(const struct hold_claim *claim)
{
	return claim->ends_with_client && claim->claimant == getpid();
}

const struct hold_claim *annotate_foreign_claim(const struct hold_status *status)
{
	for_each(claim, status->claims, status->claim_count)
		if (claim->suspending && !is_ours(claim))
			return claim;
	return NULL;
}

/* Returns the users whose claims suspend the process, each once, with commas between them. */
static const char *list_claimants(struct arena *arena, const struct hold_status *status)
{
	struct strbuf names = { 0 };

	for_each(claim, status->claims, status->claim_count) {
		bool is_new = claim->suspending;

		for (const struct hold_claim *earlier = status->claims; earlier < claim; earlier++)
			is_new &= !earlier->suspending || !text_equal(earlier->who, claim->who);
		if (is_new)
			strbuf_append_item(&names, ",", "%s", claim->who);
	}
	return arena_text(arena, names.text);
}

/*
 * Merges the claims on a process into the one hold that a snapshot shows. Its kind and its time
 * left are those of the manual claim that ends last, or of a governor's claim if there is no manual
 * one.
 */
static struct hold *summarize_claims(struct arena *arena, const struct hold_status *status,
				     int64_t now_ns)
{
	static const char *const kinds[HOLD_KIND_COUNT] = { "console", "script", "governor" };
	struct hold *hold = arena_alloc(arena, sizeof(*hold));
	const struct hold_claim *longest = NULL;
	int64_t since_ns = now_ns;

	hold->holder_pid = known_int(status->holder);
	for_each(claim, status->claims, status->claim_count) {
		if (!claim->suspending)
			continue;
		hold->claims++;
		hold->ours |= is_ours(claim);
		since_ns = MIN(since_ns, claim->since_ns);
		if (!longest || longest->kind == HOLD_KIND_GOVERNOR ||
		    (claim->kind != HOLD_KIND_GOVERNOR &&
		     claim->deadline_ns > longest->deadline_ns))
			longest = claim;
	}
	if (!longest)
		return hold;
	hold->by = list_claimants(arena, status);
	hold->kind = kinds[longest->kind];
	hold->queues = known_int(status->queues);
	hold->held_ms = known_int((now_ns - since_ns) / NS_PER_MS);
	/* A governor renews its claim every second, so that deadline says nothing of the end. */
	if (longest->deadline_ns != HOLD_NO_LIMIT && longest->kind != HOLD_KIND_GOVERNOR)
		hold->left_ms = known_int(MAX(longest->deadline_ns - now_ns, 0) / NS_PER_MS);
	return hold;
}

/* If the queues are suspended but no claim asks for that, they are just being resumed. */
static bool is_held(const struct hold_status *status)
{
	for_each(claim, status->claims, status->claim_count)
		if (claim->suspending)
			return status->suspended;
	return false;
}

/*
 * Returns whether other programs hold the process. With another program's governor that is unknown,
 * since it may have suspended and resumed the job any number of times between two samples.
 */
static enum offline_state foreign_hold_state(const struct hold_status *status)
{
	enum offline_state state = OFFLINE_RUNNING;

	for_each(claim, status->claims, status->claim_count) {
		if (is_ours(claim))
			continue;
		if (claim->kind == HOLD_KIND_GOVERNOR)
			state = OFFLINE_UNKNOWN;
		else if (claim->suspending && status->suspended)
			return OFFLINE_HELD;
	}
	return state;
}

struct hold_search {
	struct annotate_source *source;
	const struct control *control;
	struct snapshot *draft;
	struct offline_states others; /* where other programs hold a process */
};

/* Sets the hold of @process if it has one, and returns whether other programs hold it. */
static enum offline_state add_hold(const struct hold_search *search, struct process *process,
				   const struct hold_status *status)
{
	const struct source_context *context = search->control->context;
	/*
	 * Only root can read the claims. For any other user, a process that has a holder counts as
	 * held if it is off the GPU's runlist.
	 */
	bool hides_claims = context->is_live && geteuid() != 0;

	/* A job with a holder may well be held, which must not pass for a stall. */
	if (hides_claims && process->state == PROCESS_STALLED) {
		process->state = PROCESS_UNKNOWN;
		process->state_ms = (struct opt_int){ 0 };
	}
	if (hides_claims ? process->state != PROCESS_OFF_RUNLIST : !is_held(status))
		return hides_claims && process->state != PROCESS_BUSY ? OFFLINE_UNKNOWN
								      : foreign_hold_state(status);
	/* Those queues run on, so its holder is about to give up. */
	for_each(queue, process->queues, process->queue_count)
		if (queue->context.known)
			return OFFLINE_UNKNOWN;
	process->hold =
		summarize_claims(search->draft->arena, status, clock_now_ns(context->clock));
	process->state = PROCESS_HELD;
	process->state_ms = process->hold->held_ms;
	return hides_claims ? OFFLINE_HELD : foreign_hold_state(status);
}

static void note_recent_hold(struct annotate_source *self, struct process_id id)
{
	struct recent_hold *found = NULL;

	for_each(each, self->recent, self->recent_count)
		if (process_id_equal(each->id, id))
			found = each;
	found = found ?: ARRAY_PUSH(self->recent, self->recent_count);
	*found = (struct recent_hold){ id, clock_now_ns(self->control->context->clock) };
}

/* A governor may have suspended and resumed the process any number of times since the last look. */
static bool may_just_have_been_held(const struct process *process, const struct hold_status *status)
{
	for_each(claim, status->claims, status->claim_count)
		if (claim->suspending ||
		    (claim->kind == HOLD_KIND_GOVERNOR && process->state == PROCESS_OFF_RUNLIST))
			return true;
	return process->hold || status->suspended;
}

/*
 * KFD's files are read before the holders' status. If a hold ends between the two, or just before,
 * the files still show its effect, which must not be reported as a fault of the job.
 */
static void clear_effects_of_recent_holds(struct annotate_source *self, struct snapshot *draft)
{
	int64_t now_ns = clock_now_ns(self->control->context->clock);
	size_t kept = 0;

	for_each(recent, self->recent, self->recent_count) {
		struct process *process = (struct process *)snapshot_process(draft, recent->id.pid);

		if (!process || !process_id_equal(process->id, recent->id) ||
		    now_ns - recent->seen_ns >
			    SETTLE_NS + self->control->context->settings->refresh_ns)
			continue;
		self->recent[kept++] = *recent;
		if (process->state != PROCESS_OFF_RUNLIST && process->state != PROCESS_STALLED)
			continue;
		process->state = process->packets_per_s.value > 0 ? PROCESS_BUSY : PROCESS_UNKNOWN;
		process->state_ms = (struct opt_int){ 0 };
	}
	self->recent_count = kept;
}

static void visit_holder(void *context, struct process_id id, const struct hold_status *status)
{
	struct hold_search *search = context;
	struct process *process = (struct process *)snapshot_process(search->draft, id.pid);

	if (!process || !process_id_equal(process->id, id))
		return;
	offline_states_add(&search->others, add_hold(search, process, status),
			   snapshot_process_gpus(search->draft, process));
	if (may_just_have_been_held(process, status))
		note_recent_hold(search->source, id);
}

static void add_holds(struct annotate_source *self, struct snapshot *draft)
{
	struct control *control = self->control;
	struct hold_search search = { self, control, draft, { .node = OFFLINE_RUNNING } };
	int error = control->holders->ops->inspect_all(control->holders, visit_holder, &search);

	if (error && draft->process_count) {
		draft_set_source(
			draft, "holds", SOURCE_STALE, (struct opt_int){ 0 },
			arena_format(draft->arena,
				     "cannot look for holders: %s; a held job may not show as held",
				     strerror(error)));
		for_each(process, draft->processes, draft->process_count)
			offline_states_add(&search.others, OFFLINE_UNKNOWN,
					   snapshot_process_gpus(draft, process));
	}
	clear_effects_of_recent_holds(self, draft);
	hold_tracker_sample_others(&control->tracker, &search.others, draft->gpu_count,
				   clock_now_ns(control->context->clock));
}

static void add_roles_and_holds(struct source *source, struct snapshot *draft,
				const struct sample_request *request)
{
	struct annotate_source *self = CONTAINER_OF(source, struct annotate_source, source);
	struct control *control = self->control;
	struct error error;

	if (!roles_refresh(control->roles, &error))
		draft_set_source(draft, "roles", SOURCE_STALE, (struct opt_int){ 0 }, error.text);
	control->sampled_roles_version = roles_assign(control->roles, draft);
	if (control->holders)
		add_holds(self, draft);
	struct rule_set *rules = roles_current_set(control->roles);

	unfit_matches_update(&self->matches, rules, draft, control->context->events,
			     request->now_ns);
	rule_set_release(rules);
}

static void close_source(struct source *source)
{
	struct annotate_source *self = CONTAINER_OF(source, struct annotate_source, source);

	unfit_matches_clear(&self->matches);
	free(self->recent);
	free(self);
}

struct source *annotate_source_open(struct control *control)
{
	struct annotate_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct annotate_source){ { add_roles_and_holds, close_source },
					  .control = control };
	return &self->source;
}
