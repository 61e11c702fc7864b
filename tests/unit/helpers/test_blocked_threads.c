/*
 * Tests the search for blocked threads on a thread that goes on running between the reads. This
 * process is the job, and each read of /proc/PID/task/TID/syscall takes the next step of a script.
 */
#include "support/unit.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "helpers/hold/blocked_threads.h"
#include "node/kfd/kfd_abi.h"

#define DESTROYED_QUEUE 7
#define REUSED_STACK 0

struct step {
	bool is_destroying;  /* when /proc is read */
	uint32_t stack_word; /* what the call's argument holds afterwards */
};

static const struct step *next_step;
static uint32_t argument;

ssize_t __wrap_files_read(int folder_fd, char *buffer, size_t size, const char *format, ...);

ssize_t __wrap_files_read(int folder_fd, char *buffer, size_t size, const char *format, ...)
{
	(void)folder_fd;
	if (!strstr(format, "syscall"))
		return -1;
	const struct step *step = next_step++;

	argument = step->stack_word;
	if (!step->is_destroying)
		return snprintf(buffer, size, "running\n");
	return snprintf(buffer, size, "%d 0x3 %#lx %p\n", SYS_ioctl,
			(unsigned long)KFD_DESTROY_QUEUE, (void *)&argument);
}

static size_t find(struct step first, struct step second, struct blocked_call *calls)
{
	static struct step script[2];

	script[0] = first;
	script[1] = second;
	next_step = script;
	return blocked_threads_find(getpid(), calls);
}

TEST(a_thread_that_stays_in_a_destroy_is_listed_with_its_queue)
{
	struct step blocked = { true, DESTROYED_QUEUE };
	struct blocked_call calls[BLOCKED_MAX];

	assert_int_equal(find(blocked, blocked, calls), 1);
	assert_int_equal(calls[0].thread, getpid());
	assert_int_equal(calls[0].request, KFD_DESTROY_QUEUE);
	assert_int_equal(calls[0].queue, DESTROYED_QUEUE);
}

TEST(a_queue_id_from_a_stack_that_was_reused_is_not_listed)
{
	struct step just_left = { true, REUSED_STACK };
	struct blocked_call calls[BLOCKED_MAX];

	assert_int_equal(find(just_left, (struct step){ false, REUSED_STACK }, calls), 0);
	/* The thread may be in its next destroy by the second read. */
	assert_int_equal(find(just_left, (struct step){ true, DESTROYED_QUEUE }, calls), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_that_stays_in_a_destroy_is_listed_with_its_queue),
		cmocka_unit_test(a_queue_id_from_a_stack_that_was_reused_is_not_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
