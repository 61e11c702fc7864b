#include "hold/protocol/claims.h"

#include <string.h>

#include "qos/memory.h"

/*
 * Each rank tells its neighbours when it begins a forced run. Such a message that arrives this soon
 * after our own run has ended is about that same run, and must not start another.
 */
#define ECHO_NS NS_PER_S

static int64_t add_saturating(int64_t time_ns, int64_t span_ns)
{
	return time_ns > HOLD_NO_LIMIT - span_ns ? HOLD_NO_LIMIT : time_ns + span_ns;
}

static bool is_governor(const struct claim *claim)
{
	return claim->terms.kind == HOLD_KIND_GOVERNOR;
}

bool claims_is_live(const struct claim *claim)
{
	return claim->phase >= CLAIM_ACCEPTED && claim->phase <= CLAIM_ACTIVE;
}

static int64_t longest_min_run(const struct claims *claims)
{
	int64_t longest = 0;

	for_each(claim, claims->slots, HOLD_MAX_CLAIMS)
		if (claim->phase == CLAIM_ACTIVE && is_governor(claim) &&
		    claim->terms.min_run_ns > longest)
			longest = claim->terms.min_run_ns;
	return longest;
}

/* Adds the run that has just ended to the job's running time. */
static void count_run(struct claims_runs *runs, int64_t min_run_ns, int64_t now_ns)
{
	int64_t run_ns = now_ns - runs->running_since_ns;

	if (!runs->partial_run_ns)
		runs->partial_since_ns = runs->running_since_ns;
	runs->partial_run_ns += run_ns;
	if (runs->partial_run_ns < min_run_ns)
		return;
	runs->min_run_met_ns = run_ns >= min_run_ns ? now_ns - min_run_ns : runs->partial_since_ns;
	runs->partial_run_ns = 0;
}

/*
 * A forced run begins when a whole period has passed since the job last had its minimum. It ends
 * once the job has run that long without a break.
 */
static void update_forced_run(struct claims *claims, int64_t now_ns)
{
	struct claims_runs *runs = &claims->runs;
	int64_t min_run_ns = longest_min_run(claims);

	if (!min_run_ns || (!claims->suspended && now_ns - runs->running_since_ns >= min_run_ns)) {
		if (claims->in_min_run)
			runs->forced_run_end_ns = now_ns;
		claims->in_min_run = false;
	} else if (now_ns - runs->min_run_met_ns >= HOLD_MIN_RUN_PERIOD_NS) {
		claims->in_min_run = true;
	}
}

static void end_claim(struct claim *claim, enum hold_cause cause, bool may_linger, int64_t now_ns)
{
	claim->lingers = may_linger && claim->phase == CLAIM_ACTIVE && claim->connected &&
			 claim->terms.linger_ns > 0;
	claim->phase = CLAIM_ENDED;
	claim->cause = cause;
	claim->deadline_ns = add_saturating(now_ns, claim->terms.linger_ns);
}

static void stop_lingering(struct claim *claim)
{
	claim->lingers = false;
	if (claim->phase == CLAIM_LINGERING)
		claim->phase = CLAIM_FREE;
}

static void expire_claim(struct claim *claim, int64_t now_ns)
{
	if (now_ns < claim->deadline_ns)
		return;
	if (claim->phase == CLAIM_ACTIVE)
		end_claim(claim, HOLD_DEADLINE, true, now_ns);
	else if (claims_is_live(claim))
		end_claim(claim, HOLD_ABANDONED, false, now_ns);
	else
		stop_lingering(claim);
}

bool claims_terms_are_valid(const struct hold_terms *terms)
{
	return terms->kind < HOLD_KIND_COUNT && terms->limit_ns > 0 && terms->linger_ns >= 0 &&
	       terms->min_run_ns >= 0 && terms->min_run_ns < HOLD_MIN_RUN_PERIOD_NS;
}

static bool place_claim(struct claims *claims, const struct claims_event *event, int64_t now_ns)
{
	struct claim *claim = &claims->slots[event->slot];

	if ((claim->phase != CLAIM_FREE && claim->phase != CLAIM_LINGERING) ||
	    !claims_terms_are_valid(&event->terms) || claims_find(claims, event->id) >= 0)
		return false;
	*claim = (struct claim){
		.phase = CLAIM_ACCEPTED,
		.id = event->id,
		.claimant = event->claimant,
		.terms = event->terms,
		.connected = true,
		.ends_with_client = true,
		.deadline_ns = add_saturating(now_ns, CLAIMS_STEP_NS),
	};
	return true;
}

static bool attach_claim(struct claim *claim, int64_t now_ns)
{
	if (claim->phase != CLAIM_ACCEPTED)
		return false;
	claim->phase = CLAIM_ATTACHED;
	claim->deadline_ns = add_saturating(now_ns, CLAIMS_STEP_NS);
	return true;
}

static bool activate_claim(struct claim *claim, bool suspending, int64_t now_ns)
{
	if ((claim->phase != CLAIM_ATTACHED && claim->phase != CLAIM_ACTIVE) ||
	    (!suspending && !is_governor(claim)))
		return false;
	if (claim->phase == CLAIM_ATTACHED) {
		claim->phase = CLAIM_ACTIVE;
		claim->since_ns = now_ns;
		claim->deadline_ns = add_saturating(now_ns, claim->terms.limit_ns);
	}
	if (suspending && !claim->suspending)
		claim->since_ns = now_ns;
	claim->suspending = suspending;
	return true;
}

static bool renew_claim(struct claim *claim, int64_t now_ns)
{
	if (claim->phase != CLAIM_ACTIVE)
		return false;
	claim->deadline_ns = add_saturating(now_ns, claim->terms.limit_ns);
	return true;
}

static bool persist_claim(struct claim *claim)
{
	if (claim->phase != CLAIM_ACTIVE || is_governor(claim))
		return false;
	claim->ends_with_client = false;
	return true;
}

static bool finish_claim(struct claim *claim, enum hold_cause cause, bool may_linger,
			 int64_t now_ns)
{
	if (claims_is_live(claim))
		end_claim(claim, cause, may_linger, now_ns);
	else if (!may_linger)
		stop_lingering(claim);
	return true;
}

static bool hang_up(struct claim *claim, int64_t now_ns)
{
	claim->connected = false;
	if (claim->phase == CLAIM_ACTIVE && !claim->ends_with_client)
		return true;
	return finish_claim(claim, HOLD_ABANDONED, false, now_ns);
}

static bool mark_end_reported(struct claim *claim)
{
	if (claim->phase != CLAIM_ENDED)
		return false;
	claim->phase = claim->lingers ? CLAIM_LINGERING : CLAIM_FREE;
	return true;
}

static bool apply_slot_event(struct claims *claims, const struct claims_event *event,
			     int64_t now_ns)
{
	struct claim *claim = &claims->slots[event->slot];

	switch (event->type) {
	case CLAIMS_PLACE:
		return place_claim(claims, event, now_ns);
	case CLAIMS_ATTACH:
		return attach_claim(claim, now_ns);
	case CLAIMS_SUSPEND:
	case CLAIMS_RUN:
		return activate_claim(claim, event->type == CLAIMS_SUSPEND, now_ns);
	case CLAIMS_RENEW:
		return renew_claim(claim, now_ns);
	case CLAIMS_PERSIST:
		return persist_claim(claim);
	case CLAIMS_DROP:
	case CLAIMS_DROP_AND_LINGER:
		return finish_claim(claim, HOLD_DROPPED, event->type == CLAIMS_DROP_AND_LINGER,
				    now_ns);
	case CLAIMS_HANG_UP:
		return hang_up(claim, now_ns);
	case CLAIMS_PEER_ENDED:
		return finish_claim(claim, HOLD_PEER, true, now_ns);
	case CLAIMS_END_REPORTED:
		return mark_end_reported(claim);
	default:
		return false;
	}
}

static bool apply_event(struct claims *claims, const struct claims_event *event, int64_t now_ns)
{
	switch (event->type) {
	case CLAIMS_TICK:
		return true;
	case CLAIMS_PEER_MIN_RUN:
		if (now_ns - claims->runs.forced_run_end_ns >= ECHO_NS)
			claims->in_min_run = true;
		return true;
	case CLAIMS_QUEUES_SUSPENDED:
		if (!claims->suspended)
			count_run(&claims->runs, longest_min_run(claims), now_ns);
		claims->suspended = true;
		return true;
	case CLAIMS_QUEUES_RESUMED:
		if (claims->suspended)
			claims->runs.running_since_ns = now_ns;
		claims->suspended = false;
		return true;
	default:
		return event->slot >= 0 && event->slot < HOLD_MAX_CLAIMS &&
		       apply_slot_event(claims, event, now_ns);
	}
}

void claims_init(struct claims *claims, int64_t now_ns)
{
	int64_t long_ago_ns = now_ns - HOLD_MIN_RUN_PERIOD_NS;

	*claims = (struct claims){
		.runs = { .running_since_ns = long_ago_ns, .forced_run_end_ns = long_ago_ns },
	};
}

bool claims_step(struct claims *claims, const struct claims_event *event, int64_t now_ns)
{
	bool allowed;

	for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++)
		expire_claim(&claims->slots[slot], now_ns);
	allowed = apply_event(claims, event, now_ns);
	update_forced_run(claims, now_ns);
	return allowed;
}

int claims_spare_slot(const struct claims *claims)
{
	int lingering = -1;

	for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++) {
		if (claims->slots[slot].phase == CLAIM_FREE)
			return slot;
		if (claims->slots[slot].phase == CLAIM_LINGERING)
			lingering = slot;
	}
	return lingering;
}

int claims_find(const struct claims *claims, uint64_t id)
{
	for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++)
		if (claims_is_live(&claims->slots[slot]) && claims->slots[slot].id == id)
			return slot;
	return -1;
}

static enum claims_need need_of(const struct claims *claims, const struct claim *claim)
{
	switch (claim->phase) {
	case CLAIM_ACCEPTED:
		return CLAIMS_NEED_HOLDER;
	case CLAIM_ACTIVE:
		if (claim->suspending && !(claims->in_min_run && is_governor(claim)))
			return CLAIMS_NEED_SUSPENDED;
		return CLAIMS_NEED_ATTACHED;
	case CLAIM_ATTACHED:
	case CLAIM_LINGERING:
		return CLAIMS_NEED_ATTACHED;
	case CLAIM_ENDED:
		return claim->lingers ? CLAIMS_NEED_ATTACHED : CLAIMS_NEED_NOTHING;
	default:
		return CLAIMS_NEED_NOTHING;
	}
}

enum claims_need claims_need(const struct claims *claims)
{
	enum claims_need most = CLAIMS_NEED_NOTHING;

	for_each(claim, claims->slots, HOLD_MAX_CLAIMS)
		if (need_of(claims, claim) > most)
			most = need_of(claims, claim);
	return most;
}

uint8_t claims_grace(const struct claims *claims)
{
	uint8_t longest = 0;

	for_each(claim, claims->slots, HOLD_MAX_CLAIMS)
		if (need_of(claims, claim) == CLAIMS_NEED_SUSPENDED && claim->terms.grace > longest)
			longest = claim->terms.grace;
	return longest;
}

uint64_t claims_release_signals(const struct claims *claims)
{
	uint64_t signals = 0;

	for_each(claim, claims->slots, HOLD_MAX_CLAIMS)
		if (claims_is_live(claim))
			signals |= claim->terms.release_signals;
	return signals;
}

static int64_t next_forced_run_change(const struct claims *claims)
{
	int64_t min_run_ns = longest_min_run(claims);

	if (claims->in_min_run && !claims->suspended)
		return claims->runs.running_since_ns + min_run_ns;
	if (min_run_ns && !claims->in_min_run && claims->suspended)
		return claims->runs.min_run_met_ns + HOLD_MIN_RUN_PERIOD_NS;
	return HOLD_NO_LIMIT;
}

int64_t claims_next_ns(const struct claims *claims)
{
	int64_t next_ns = next_forced_run_change(claims);

	for_each(claim, claims->slots, HOLD_MAX_CLAIMS)
		if (need_of(claims, claim) != CLAIMS_NEED_NOTHING && claim->deadline_ns < next_ns)
			next_ns = claim->deadline_ns;
	return next_ns;
}

void claims_fill_status(const struct claims *claims, struct hold_status *status)
{
	status->suspended = claims->suspended;
	status->claim_count = 0;
	for_each(claim, claims->slots, HOLD_MAX_CLAIMS) {
		struct hold_claim *shown = &status->claims[status->claim_count];

		if (claim->phase != CLAIM_ACTIVE)
			continue;
		*shown = (struct hold_claim){
			.id = claim->id,
			.kind = claim->terms.kind,
			.claimant = claim->claimant,
			.ends_with_client = claim->ends_with_client,
			.suspending = need_of(claims, claim) == CLAIMS_NEED_SUSPENDED,
			.since_ns = claim->since_ns,
			.deadline_ns = claim->deadline_ns,
		};
		memcpy(shown->who, claim->terms.who, sizeof(shown->who));
		status->claim_count++;
	}
}
