/* The state machine of the claims on one process, driven on a manual clock. */
#include "hold/protocol/claims.h"
#include "qos/memory.h"
#include "support/unit.h"

#define S NS_PER_S
#define MS NS_PER_MS

static struct claims claims;
static int64_t now_ns;
static uint64_t last_id;

static const struct hold_terms script = { .kind = HOLD_KIND_SCRIPT, .limit_ns = 300 * S };
static const struct hold_terms console = { .kind = HOLD_KIND_CONSOLE,
					   .limit_ns = 300 * S,
					   .linger_ns = 60 * S };
static const struct hold_terms governor = { .kind = HOLD_KIND_GOVERNOR,
					    .limit_ns = HOLD_NO_LIMIT,
					    .min_run_ns = 6 * S };

static int reset(void **state)
{
	(void)state;
	now_ns = 5 * S;
	claims_init(&claims, now_ns);
	return 0;
}

/* Plays the holder's part, with a driver that takes no time. */
static bool apply(struct claims_event event)
{
	bool allowed = claims_step(&claims, &event, now_ns);
	bool suspend = claims_need(&claims) == CLAIMS_NEED_SUSPENDED;

	event.type = suspend ? CLAIMS_QUEUES_SUSPENDED : CLAIMS_QUEUES_RESUMED;
	claims_step(&claims, &event, now_ns);
	return allowed;
}

static bool step(enum claims_event_type type, int slot)
{
	return apply((struct claims_event){ .type = type, .slot = slot });
}

static bool place(int slot, struct hold_terms terms)
{
	return apply((struct claims_event){ CLAIMS_PLACE, slot, ++last_id, 99, terms });
}

static int hold(struct hold_terms terms)
{
	int slot = claims_spare_slot(&claims);

	assert_true(place(slot, terms) && step(CLAIMS_ATTACH, slot) && step(CLAIMS_SUSPEND, slot));
	return slot;
}

/* Ticks only when asked to, as the holder does. */
static void wait_for(int64_t span_ns)
{
	int64_t end_ns = now_ns + span_ns;

	while (claims_next_ns(&claims) <= end_ns) {
		assert_true(claims_next_ns(&claims) > now_ns);
		now_ns = claims_next_ns(&claims);
		step(CLAIMS_TICK, 0);
	}
	now_ns = end_ns;
}

static void assert_ended(int slot, enum hold_cause cause)
{
	assert_int_equal(claims.slots[slot].phase, CLAIM_ENDED);
	assert_int_equal(claims.slots[slot].cause, cause);
	assert_true(step(CLAIMS_END_REPORTED, slot));
}

#define assert_need(need) assert_int_equal(claims_need(&claims), CLAIMS_NEED_##need)

TEST(a_claim_goes_one_step_at_a_time)
{
	assert_need(NOTHING);
	assert_true(place(0, script));
	assert_false(step(CLAIMS_SUSPEND, 0));
	assert_need(HOLDER);
	assert_true(step(CLAIMS_ATTACH, 0));
	assert_false(step(CLAIMS_PERSIST, 0));
	assert_false(step(CLAIMS_RUN, 0));
	assert_need(ATTACHED);
	assert_true(step(CLAIMS_SUSPEND, 0));
	assert_need(SUSPENDED);
	step(CLAIMS_DROP, 0);
	assert_need(NOTHING);
	assert_ended(0, HOLD_DROPPED);
}

TEST(a_stalled_claimant_is_abandoned)
{
	place(0, console);
	step(CLAIMS_ATTACH, 0);
	wait_for(CLAIMS_STEP_NS);
	assert_need(NOTHING);
	assert_ended(0, HOLD_ABANDONED);
}

TEST(invalid_terms_and_a_full_table_are_refused)
{
	assert_false(place(0, (struct hold_terms){ .limit_ns = 0 }));
	assert_false(place(0, (struct hold_terms){ .limit_ns = S, .linger_ns = -1 }));
	assert_false(place(0, (struct hold_terms){ .limit_ns = S, .min_run_ns = 30 * S }));
	for (int i = 0; i < HOLD_MAX_CLAIMS; i++)
		hold(console);
	assert_false(place(claims_spare_slot(&claims), script));
	assert_false(place(3, script));
	step(CLAIMS_DROP_AND_LINGER, 3);
	assert_ended(3, HOLD_DROPPED);
	assert_int_equal(hold(script), 3);
}

TEST(the_limit_counts_from_the_last_renewal)
{
	int slot = hold(script);

	wait_for(200 * S);
	assert_true(step(CLAIMS_RENEW, slot));
	wait_for(300 * S - 1);
	assert_need(SUSPENDED);
	now_ns++;
	assert_false(step(CLAIMS_RENEW, slot));
	assert_ended(slot, HOLD_DEADLINE);
}

TEST(only_a_persistent_claim_outlives_its_claimant)
{
	int ordinary = hold(console), persistent = hold(console), governing = hold(governor);
	struct hold_status status;

	assert_true(step(CLAIMS_PERSIST, persistent));
	assert_false(step(CLAIMS_PERSIST, governing));
	for (int slot = 0; slot < 3; slot++)
		step(CLAIMS_HANG_UP, slot);
	assert_ended(ordinary, HOLD_ABANDONED);
	assert_ended(governing, HOLD_ABANDONED);
	claims_fill_status(&claims, &status);
	assert_true(status.suspended && status.claim_count == 1 &&
		    !status.claims[0].ends_with_client);
	assert_int_equal(status.claims[0].deadline_ns - status.claims[0].since_ns, 300 * S);
	step(CLAIMS_PEER_ENDED, persistent);
	assert_need(NOTHING);
}

TEST(lingering_ends_with_time_or_the_claimant)
{
	step(CLAIMS_DROP_AND_LINGER, hold(console));
	assert_ended(0, HOLD_DROPPED);
	wait_for(60 * S - 1);
	assert_need(ATTACHED);
	wait_for(1);
	assert_need(NOTHING);

	step(CLAIMS_PEER_ENDED, hold(console));
	assert_need(ATTACHED);
	step(CLAIMS_HANG_UP, 0);
	assert_need(NOTHING);
}

TEST(the_minimum_run_overrides_the_governor_but_not_the_operator)
{
	int manual;

	hold(governor);
	wait_for(24 * S - 1);
	assert_need(SUSPENDED);
	wait_for(6 * S);
	assert_need(ATTACHED);
	wait_for(1);
	assert_need(SUSPENDED);

	manual = hold(script);
	wait_for(100 * S);
	assert_need(SUSPENDED);
	step(CLAIMS_DROP, manual);
	wait_for(6 * S - 1);
	assert_need(ATTACHED);
	wait_for(1);
	assert_need(SUSPENDED);
}

TEST(a_job_that_runs_enough_is_never_forced_to)
{
	int slot = hold(governor);

	for (int i = 0; i < 2000; i++) {
		step(i % 2 ? CLAIMS_RUN : CLAIMS_SUSPEND, slot);
		assert_false(claims.in_min_run);
		wait_for(100 * MS);
	}
}

TEST(a_rank_joins_its_neighbours_run_but_not_the_echo)
{
	hold(governor);
	wait_for(10 * S);
	step(CLAIMS_PEER_MIN_RUN, 0);
	assert_need(ATTACHED);
	wait_for(6 * S);
	step(CLAIMS_PEER_MIN_RUN, 0);
	assert_need(SUSPENDED);
}

TEST(every_period_holds_the_minimum_run_however_the_governor_toggles)
{
	enum {
		TICK_MS = 50,
		PERIOD = 30000 / TICK_MS
	};

	for (unsigned round = 0, seed = 1; round < 30; round++) {
		struct hold_terms terms = governor;
		int min_run = 1 + rand_r(&seed) % (PERIOD / 2), calm = 2 + rand_r(&seed) % 200;
		int held[PERIOD] = { 0 }, held_in_period = 0, most_held = 0;

		reset(state);
		terms.min_run_ns = TICK_MS * MS * min_run;
		hold(terms);
		for (int tick = 0; tick < 5 * PERIOD; tick++) {
			if (rand_r(&seed) % calm == 0)
				step(CLAIMS_RUN, 0);
			else if (rand_r(&seed) % 3 == 0)
				step(CLAIMS_SUSPEND, 0);
			held_in_period += claims.suspended - held[tick % PERIOD];
			held[tick % PERIOD] = claims.suspended;
			most_held = MAX(most_held, held_in_period);
			wait_for(TICK_MS * MS);
		}
		assert_in_range(most_held, 1, PERIOD - min_run);
	}
}

static void random_event(unsigned *seed)
{
	const struct hold_terms *kinds[] = { &script, &console, &governor };
	enum claims_event_type type = (unsigned)rand_r(seed) % CLAIMS_QUEUES_SUSPENDED;
	int slot = rand_r(seed) % 4;

	/* Left to chance, few claims would get as far as standing. */
	if (rand_r(seed) % 2 && claims.slots[slot].phase < CLAIM_ACTIVE)
		type = CLAIMS_PLACE + claims.slots[slot].phase;
	if (type == CLAIMS_PLACE)
		place(slot, *kinds[rand_r(seed) % 3]);
	else
		step(type, slot);
	wait_for(rand_r(seed) % 3 ? MS : rand_r(seed) % 40 * S);
}

TEST(no_sequence_of_events_leaves_the_job_held)
{
	unsigned suspensions = 0;

	for (unsigned round = 0, seed = 2; round < 300; round++) {
		reset(state);
		for (int i = 0; i < 60; i++) {
			bool justified = false;

			random_event(&seed);
			for_each(claim, claims.slots, HOLD_MAX_CLAIMS) {
				if (claim->phase != CLAIM_ACTIVE)
					continue;
				assert_true(claim->deadline_ns > now_ns);
				assert_true(claim->connected || !claim->ends_with_client);
				assert_true(claims.suspended ||
					    claim->terms.kind == HOLD_KIND_GOVERNOR);
				justified |= claim->suspending;
			}
			assert_true(justified || !claims.suspended);
			suspensions += claims.suspended;
		}
		for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++)
			step(CLAIMS_HANG_UP, slot);
		wait_for(script.limit_ns);
		assert_need(NOTHING);
	}
	assert_true(suspensions > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#define AFTER_RESET(name) cmocka_unit_test_setup(name, reset)
		AFTER_RESET(a_claim_goes_one_step_at_a_time),
		AFTER_RESET(a_stalled_claimant_is_abandoned),
		AFTER_RESET(invalid_terms_and_a_full_table_are_refused),
		AFTER_RESET(the_limit_counts_from_the_last_renewal),
		AFTER_RESET(only_a_persistent_claim_outlives_its_claimant),
		AFTER_RESET(lingering_ends_with_time_or_the_claimant),
		AFTER_RESET(the_minimum_run_overrides_the_governor_but_not_the_operator),
		AFTER_RESET(a_job_that_runs_enough_is_never_forced_to),
		AFTER_RESET(a_rank_joins_its_neighbours_run_but_not_the_echo),
		AFTER_RESET(every_period_holds_the_minimum_run_however_the_governor_toggles),
		AFTER_RESET(no_sequence_of_events_leaves_the_job_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
