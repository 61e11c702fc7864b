/*
 * Tests that the terminal is restored when another thread exits or crashes while the screen is up.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/thread.h"
#include "screen/crash_restore.h"
#include "support/unit.h"

static void *fail_in_thread(void *crashes)
{
	if (crashes)
		abort();
	errx(1, "last words");
}

static void run_on_terminal(int fd, void *crashes)
{
	struct termios modes;

	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
	crash_restore_prepare(fd);
	crash_restore_arm("<undo>");
	tcgetattr(fd, &modes);
	cfmakeraw(&modes);
	tcsetattr(fd, TCSANOW, &modes);
	pthread_join(thread_start("failing", fail_in_thread, crashes), NULL);
	_exit(0);
}

/*
 * Runs a child that fails on a pseudo-terminal, and asserts that the terminal's modes were
 * restored. It fills @output with what the child wrote, and returns its wait status.
 */
static int check_restored(void *crashes, char *output, size_t size)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY), status;
	struct termios modes;
	ssize_t length;

	assert_true(master >= 0 && unlockpt(master) == 0);
	int fd = open(ptsname(master), O_RDWR | O_NOCTTY);

	assert_true(fd >= 0);
	fflush(NULL);
	pid_t child = fork();

	if (child == 0)
		run_on_terminal(fd, crashes);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(tcgetattr(fd, &modes), 0);
	assert_true(modes.c_lflag & ECHO && modes.c_lflag & ICANON);
	close(fd);
	for (size_t used = 0; (length = read(master, output + used, size - 1 - used)) > 0;)
		used += (size_t)length;
	close(master);
	return status;
}

TEST(an_exit_restores_it_and_then_shows_the_message)
{
	char output[4096] = "";

	assert_true(WIFEXITED(check_restored(NULL, output, sizeof(output))));
	assert_contains(strstr(output, "<undo>"), "last words");
}

TEST(a_crash_restores_it_and_stays_a_crash)
{
	char output[4096] = "";

	assert_int_equal(WTERMSIG(check_restored(output, output, sizeof(output))), SIGABRT);
	assert_contains(output, "<undo>");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_exit_restores_it_and_then_shows_the_message),
		cmocka_unit_test(a_crash_restores_it_and_stays_a_crash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
