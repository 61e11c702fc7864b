#include "control/actions/annotate.h"

#include <stdlib.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"

struct annotate_source {
	struct source source;
	struct control *control;
};

/* An untied claim may have been left by an earlier owner of our pid. */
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

static const char *list_claimants(struct arena *arena, const struct hold_status *status)
{
	char names[HOLD_MAX_CLAIMS * (HOLD_WHO_SIZE + 1)] = "";

	for_each(claim, status->claims, status->claim_count) {
		bool is_new = claim->suspending;

		for (const struct hold_claim *earlier = status->claims; earlier < claim; earlier++)
			is_new &= !earlier->suspending || !text_equal(earlier->who, claim->who);
		if (is_new)
			text_append(names, sizeof(names), "%s%s", names[0] ? "," : "", claim->who);
	}
	return arena_text(arena, names);
}

static struct hold *sum_up(struct arena *arena, const struct hold_status *status, int64_t now_ns)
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
	/* A governor's deadline is only its heartbeat. */
	if (longest->deadline_ns != HOLD_NO_LIMIT && longest->kind != HOLD_KIND_GOVERNOR)
		hold->left_ms = known_int(MAX(longest->deadline_ns - now_ns, 0) / NS_PER_MS);
	return hold;
}

/* Suspended queues that no claim asks for are being resumed. */
static bool is_held(const struct hold_status *status)
{
	for_each(claim, status->claims, status->claim_count)
		if (claim->suspending)
			return status->suspended;
	return false;
}

/* Someone else's governor may have toggled any number of times between two looks. */
static enum offline_state judge_foreign_claims(const struct hold_status *status)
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

/* Returns whether someone else holds the process. */
static enum offline_state add_hold(struct control *control, struct snapshot *draft,
				   struct process *process)
{
	struct hold_status status;

	if (!control->holders->ops->inspect(control->holders, &process->id, &status))
		return OFFLINE_RUNNING;
	/* Only root can read the claims. For anyone else, the runlist tells an idle holder apart.
	 */
	bool is_secret = control->context->is_live && geteuid() != 0;

	if (is_secret ? process->state != PROCESS_OFF_RUNLIST : !is_held(&status))
		return is_secret && process->state != PROCESS_BUSY ? OFFLINE_UNKNOWN
								   : judge_foreign_claims(&status);
	process->hold = sum_up(draft->arena, &status, clock_now_ns(control->context->clock));
	process->state = PROCESS_HELD;
	process->state_ms = process->hold->held_ms;
	return is_secret ? OFFLINE_HELD : judge_foreign_claims(&status);
}

static void fill(struct source *source, struct snapshot *draft, const struct sample_request *round)
{
	struct control *control = CONTAINER_OF(source, struct annotate_source, source)->control;
	enum offline_state others = OFFLINE_RUNNING;
	struct error error;

	(void)round;
	if (!roles_refresh(control->roles, &error))
		draft_set_source(draft, "roles", SOURCE_STALE, (struct opt_int){ 0 }, error.text);
	for_each(process, draft->processes, draft->process_count)
		process->role = roles_decide(control->roles, process).role;
	if (!control->holders)
		return;
	for_each(process, draft->processes, draft->process_count) {
		enum offline_state state = add_hold(control, draft, process);

		if (state != OFFLINE_RUNNING && others != OFFLINE_HELD)
			others = state;
	}
	hold_tracker_sample_others(&control->tracker, others,
				   clock_now_ns(control->context->clock));
}

static void close_source(struct source *source)
{
	free(CONTAINER_OF(source, struct annotate_source, source));
}

struct source *annotate_source_open(struct control *control)
{
	struct annotate_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct annotate_source){ { fill, close_source }, control };
	return &self->source;
}
