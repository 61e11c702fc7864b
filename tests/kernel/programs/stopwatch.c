/*
 * Times another program for the benchmarks, and prints the result as JSON.
 *
 *   stopwatch run PROGRAM...
 *       Measures its wall time, CPU time and peak memory.
 *   stopwatch shows TEXT PROGRAM...
 *       Measures the time until TEXT is on its terminal.
 *   stopwatch keys TEXT THREAD PROGRAM...
 *       Does the same and presses Tab. Then it measures the time from Up or Down to the redraw,
 *       both while the program's thread of that name is working and while it sleeps.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/clock.h"
#include "qos/text.h"

#define TIMEOUT_MS 60000
#define QUIET_MS 30
#define PRESSES 21

static double now_ms(void)
{
	return (double)clock_now_ns(&system_clock) / NS_PER_MS;
}

static pid_t start_program(char **program, const char *terminal)
{
	pid_t child = fork();

	if (child)
		return child;
	setsid();
	int fd = open(terminal ? terminal : "/dev/null", O_RDWR);

	for (int stream = 0; stream <= (terminal ? STDERR_FILENO : STDOUT_FILENO); stream++)
		dup2(fd, stream);
	execvp(program[0], program);
	err(127, "%s", program[0]);
}

static int time_whole_run(char **program)
{
	double start_ms = now_ms();
	struct rusage usage;
	int status;

	wait4(start_program(program, NULL), &status, 0, &usage);
	printf("{\"wall_ms\": %f, \"user_ms\": %f, \"system_ms\": %f, \"peak_kib\": %ld, "
	       "\"status\": %d}\n",
	       now_ms() - start_ms,
	       (double)usage.ru_utime.tv_sec * 1e3 + (double)usage.ru_utime.tv_usec / 1e3,
	       (double)usage.ru_stime.tv_sec * 1e3 + (double)usage.ru_stime.tv_usec / 1e3,
	       usage.ru_maxrss, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
	return 0;
}

static int open_terminal(void)
{
	int fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (fd < 0 || unlockpt(fd) || ioctl(fd, TIOCSWINSZ, &(struct winsize){ 48, 160, 0, 0 }))
		err(1, "opening a terminal");
	return fd;
}

static bool has_output(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, timeout_ms) > 0;
}

static void wait_for_text(int fd, const char *text)
{
	static char screen[1 << 20];

	for (size_t used = 0; !memmem(screen, used, text, strlen(text));) {
		ssize_t got = has_output(fd, TIMEOUT_MS)
				      ? read(fd, screen + used, sizeof(screen) - used)
				      : 0;

		if (got <= 0)
			errx(1, "'%s' never showed in: %.2000s", text, screen);
		used += (size_t)got;
	}
}

/* Reads until the terminal has been quiet for @quiet_ms. */
static void discard_output(int fd, int quiet_ms)
{
	char bytes[4096];

	while (has_output(fd, quiet_ms))
		if (read(fd, bytes, sizeof(bytes)) <= 0)
			errx(1, "the program ended");
}

static pid_t find_thread(int root_fd, pid_t pid, const char *name)
{
	DIR *threads = files_open_folder(root_fd, "proc/%d/task", pid);
	struct procfs_stat stat;

	for (uint32_t thread; threads && files_next_numbered(threads, &thread);) {
		if (procfs_read_stat(root_fd, (pid_t)thread, &stat) &&
		    text_equal(stat.name, name)) {
			closedir(threads);
			return (pid_t)thread;
		}
	}
	errx(1, "there is no thread named %s", name);
}

static void time_presses(int fd, int root_fd, pid_t thread, bool while_working)
{
	static bool is_down;
	double give_up_ms = now_ms() + 5 * TIMEOUT_MS;
	struct procfs_stat stat;

	for (int press = 0; press < PRESSES; press++) {
		discard_output(fd, QUIET_MS);
		while (!procfs_read_stat(root_fd, thread, &stat) ||
		       (stat.state != 'S') != while_working) {
			if (now_ms() > give_up_ms)
				errx(1, "the thread is never in that state");
			discard_output(fd, 2);
		}
		double start_ms = now_ms();

		is_down = !is_down;
		if (write(fd, is_down ? "\033OB" : "\033OA", 3) != 3 || !has_output(fd, TIMEOUT_MS))
			errx(1, "the key had no effect");
		printf("%s%f", press ? ", " : "", now_ms() - start_ms);
	}
}

static void time_keys(int fd, pid_t child, const char *thread_name)
{
	int root_fd = files_open(AT_FDCWD, "/");

	if (write(fd, "\t", 1) != 1)
		err(1, "pressing Tab");
	wait_for_text(fd, "RING");
	discard_output(fd, 10 * QUIET_MS);
	pid_t thread = find_thread(root_fd, child, thread_name);

	printf(", \"idle_ms\": [");
	time_presses(fd, root_fd, thread, false);
	printf("], \"working_ms\": [");
	time_presses(fd, root_fd, thread, true);
	printf("]");
}

int main(int argc, char **argv)
{
	if (argc > 2 && text_equal(argv[1], "run"))
		return time_whole_run(argv + 2);
	bool presses = argc > 4 && text_equal(argv[1], "keys");

	if (!presses && (argc < 4 || !text_equal(argv[1], "shows")))
		errx(2, "usage: stopwatch run|shows TEXT|keys TEXT THREAD PROGRAM...");
	int fd = open_terminal();
	double start_ms = now_ms();
	pid_t child = start_program(argv + 3 + presses, ptsname(fd));

	wait_for_text(fd, argv[2]);
	printf("{\"wall_ms\": %f", now_ms() - start_ms);
	if (presses)
		time_keys(fd, child, argv[3]);
	puts("}");
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return 0;
}
