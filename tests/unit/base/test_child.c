/*
 * Tests starting, talking to and stopping a helper: base/child.h and base/child_message.h. The
 * helper is this same program, started again with a mode as its argument.
 */
#include "support/unit.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/child_message.h"
#include "base/thread.h"
#include "qos/clock.h"

#define PROGRAM "test_child"
#define TIMEOUT_NS (60 * NS_PER_S)

pid_t __real_waitpid(pid_t pid, int *status, int options);
pid_t __wrap_waitpid(pid_t pid, int *status, int options);
int __real_kill(pid_t pid, int number);
int __wrap_kill(pid_t pid, int number);

static pid_t reaped_pid;
static int uses_of_reaped_pid;

pid_t __wrap_waitpid(pid_t pid, int *status, int options)
{
	uses_of_reaped_pid += pid == reaped_pid;
	pid_t result = __real_waitpid(pid, status, options);

	if (result == pid)
		reaped_pid = pid;
	return result;
}

int __wrap_kill(pid_t pid, int number)
{
	uses_of_reaped_pid += pid == reaped_pid;
	return __real_kill(pid, number);
}

/* The helper's side */

static int echo_messages(void)
{
	char message[16];
	ssize_t size;

	while ((size = child_message_receive(CHILD_SOCKET_FD, message, sizeof(message), TIME_NEVER,
					     -1)) > 0)
		child_message_send(CHILD_SOCKET_FD, message, (size_t)size);
	return errno != EPIPE;
}

/* Ends on SIGPIPE only if the parent's choice to ignore and block it was not inherited. */
static int raise_sigpipe(void)
{
	child_unblock_signals();
	return raise(SIGPIPE);
}

static int run_as_helper(const char *mode)
{
	if (strcmp(mode, "echo") == 0)
		return echo_messages();
	if (strcmp(mode, "raise") == 0)
		return raise_sigpipe();
	if (strcmp(mode, "write") == 0)
		return write(CHILD_PASSED_FD, "x", 1) != 1;
	while (strcmp(mode, "hang") == 0)
		pause();
	fputs("first line\nlast line\n", stderr);
	return 7;
}

/* The parent's side */

static struct child start_helper(const char *mode, const int *passed_fd)
{
	struct child_options options = { .program = PROGRAM,
					 .arguments = { mode },
					 .passed_fd = passed_fd,
					 .captures_output = true };
	struct error error;
	struct child child;

	reaped_pid = uses_of_reaped_pid = 0;
	assert_true(child_start(&child, &options, &error));
	return child;
}

static ssize_t receive_message(const struct child *child, char *message, size_t size)
{
	return child_message_receive(child->fd, message, size,
				     clock_now_ns(&system_clock) + TIMEOUT_NS, -1);
}

TEST(messages_keep_their_bounds_and_closing_ends_the_helper)
{
	struct child child = start_helper("echo", NULL);
	char message[8];

	assert_true(child_message_send(child.fd, "one", 4));
	assert_true(child_message_send(child.fd, "too long", 9));
	assert_int_equal(receive_message(&child, message, sizeof(message)), 4);
	assert_string_equal(message, "one");
	assert_int_equal(receive_message(&child, message, sizeof(message)), -1);
	assert_int_equal(errno, EMSGSIZE);
	struct child_exit ending = child_stop(&child, TIMEOUT_NS);

	assert_false(ending.timed_out || ending.signal || ending.status);
	assert_int_equal(child.pid, 0);
}

TEST(a_silent_helper_meets_the_deadline_and_is_killed)
{
	struct child child = start_helper("hang", NULL);
	int cancel_fd = thread_wakeup_open();
	int64_t soon_ns = clock_now_ns(&system_clock) + NS_PER_MS;
	char byte;

	assert_int_equal(child_message_receive(child.fd, &byte, 1, soon_ns, cancel_fd), -1);
	assert_int_equal(errno, ETIMEDOUT);
	thread_wakeup_signal(cancel_fd);
	assert_int_equal(child_message_receive(child.fd, &byte, 1, TIME_NEVER, cancel_fd), -1);
	assert_int_equal(errno, ECANCELED);
	close(cancel_fd);
	struct child_exit ending = child_stop(&child, NS_PER_MS);

	assert_true(ending.timed_out);
	assert_int_equal(ending.signal, SIGKILL);
}

TEST(the_exit_status_and_last_line_survive_an_ignored_sigchld)
{
	signal(SIGCHLD, SIG_IGN);
	struct child child = start_helper("fail", NULL);
	char byte;

	assert_int_equal(receive_message(&child, &byte, 1), -1);
	assert_int_equal(errno, EPIPE);
	struct child_exit ending = child_stop(&child, TIMEOUT_NS);

	assert_int_equal(ending.status, 7);
	assert_string_equal(ending.last_line, "last line");
}

TEST(a_reaped_pid_is_never_waited_for_or_signalled_again)
{
	struct child child = start_helper("fail", NULL);
	pid_t pid = child.pid;
	siginfo_t info;

	assert_int_equal(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT), 0);
	assert_int_equal(child_stop(&child, 0).status, 7);
	child_stop(&child, 0);
	assert_int_equal(reaped_pid, pid);
	assert_int_equal(uses_of_reaped_pid, 0);
}

TEST(a_helper_does_not_inherit_an_ignored_signal)
{
	signal(SIGPIPE, SIG_IGN);
	struct child child = start_helper("raise", NULL);

	signal(SIGPIPE, SIG_DFL);
	assert_int_equal(child_stop(&child, TIMEOUT_NS).signal, SIGPIPE);
}

TEST(a_helper_gets_the_passed_descriptor)
{
	int ends[2];
	char byte;

	assert_int_equal(pipe(ends), 0);
	struct child child = start_helper("write", &ends[1]);

	close(ends[1]);
	assert_int_equal(child_stop(&child, TIMEOUT_NS).status, 0);
	assert_int_equal(read(ends[0], &byte, 1), 1);
	close(ends[0]);
}

TEST(a_missing_helper_and_another_version_are_noticed)
{
	struct child child = { 0 };
	struct error error;

	assert_false(child_start(&child, &(struct child_options){ .program = "absent" }, &error));
	assert_contains(error.text, "absent is neither beside this program");
	assert_false(child_version_matches(2, (char *[]){ PROGRAM, VERSION ".1", NULL }));
	assert_false(child_version_matches(1, (char *[]){ PROGRAM, NULL }));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(messages_keep_their_bounds_and_closing_ends_the_helper),
		cmocka_unit_test(a_silent_helper_meets_the_deadline_and_is_killed),
		cmocka_unit_test(the_exit_status_and_last_line_survive_an_ignored_sigchld),
		cmocka_unit_test(a_reaped_pid_is_never_waited_for_or_signalled_again),
		cmocka_unit_test(a_helper_does_not_inherit_an_ignored_signal),
		cmocka_unit_test(a_helper_gets_the_passed_descriptor),
		cmocka_unit_test(a_missing_helper_and_another_version_are_noticed),
	};

	if (argc > 1)
		_exit(child_version_matches(argc, argv) ? run_as_helper(argv[2]) : STATUS_USAGE);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
