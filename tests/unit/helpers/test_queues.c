/*
 * Tests what the holder makes of a queue that SUSPEND skips. The real driver does that only in a
 * race, so this one is a stand-in. It always lists one queue, which it never flags as new.
 */
#include "support/unit.h"

#include "helpers/hold/queues.h"
#include "helpers/hold/suspend_hazards.h"

#define QUEUE_ID 2
#define ALWAYS 1000

static struct held_queues held;
static int skips_left, suspend_calls;
static uint64_t sysfs_digest;
static bool is_later_queue_a_hazard;

int kfd_debug_snapshot(struct kfd_debug *driver, struct kfd_queue_entry entries[KFD_MAX_QUEUES])
{
	(void)driver;
	entries[0] = (struct kfd_queue_entry){ .id = QUEUE_ID };
	return 1;
}

/* A skip stands for a queue that was destroyed, and whose id the job's next queue has taken. */
int kfd_debug_suspend(struct kfd_debug *driver, uint32_t *ids, uint32_t count, uint8_t grace)
{
	(void)driver, (void)grace;
	assert_int_equal(count, 1);
	suspend_calls++;
	if (!skips_left)
		return 1;
	skips_left--;
	sysfs_digest++;
	ids[0] |= KFD_QUEUE_INVALID;
	return 0;
}

int kfd_debug_resume(struct kfd_debug *driver, uint32_t *ids, uint32_t count)
{
	(void)driver;
	fail_msg("%u queues were resumed, starting with %u", count, ids[0]);
	return 0;
}

int kfd_debug_disable(struct kfd_debug *driver)
{
	(void)driver;
	fail_msg("the debug mode was ended");
	return 0;
}

struct queue_listing kfd_sysfs_list_queues(DIR *queues)
{
	(void)queues;
	return (struct queue_listing){ .digest = sysfs_digest, .count = 1 };
}

struct hold_outcome suspend_hazards_check(int root_fd, pid_t pid)
{
	(void)root_fd, (void)pid;
	return hold_outcome(is_later_queue_a_hazard && suspend_calls ? HOLD_SDMA_HAZARD : HOLD_OK,
			    0);
}

static struct hold_outcome suspend(int skips, bool is_hazard)
{
	held = (struct held_queues){ 0 };
	skips_left = skips;
	suspend_calls = 0;
	sysfs_digest = 1;
	is_later_queue_a_hazard = is_hazard;
	return queues_suspend(&held, 1);
}

TEST(a_later_queue_with_the_id_of_a_skipped_one_is_suspended)
{
	assert_int_equal(suspend(1, false).cause, HOLD_OK);
	assert_true(queues_is_suspended(&held, QUEUE_ID));
	assert_int_equal(suspend_calls, 2);
}

TEST(that_later_queue_is_checked_for_hazards_first)
{
	assert_int_equal(suspend(1, true).cause, HOLD_SDMA_HAZARD);
	assert_int_equal(suspend_calls, 1);
}

TEST(a_queue_that_is_always_skipped_fails_the_hold)
{
	struct hold_outcome outcome = suspend(ALWAYS, false);

	assert_int_equal(outcome.cause, HOLD_QUEUE_REFUSED);
	assert_int_equal(outcome.detail, QUEUE_ID);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_later_queue_with_the_id_of_a_skipped_one_is_suspended),
		cmocka_unit_test(that_later_queue_is_checked_for_hazards_first),
		cmocka_unit_test(a_queue_that_is_always_skipped_fails_the_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
