/*
 * bare-toggle gives the benchmarks their floors, by suspending a job with no check of any kind.
 *
 * `bare-toggle PID COUNT` prints the nanoseconds of each bare ioctl. `bare-toggle PID gate SOCKET`
 * is the least that a governor with a holder can do: it passes one byte of each gate line to a
 * second process, which makes the ioctl. With `poll` a third process looks for a line once a
 * millisecond and passes it to the first, since a poll that can block must not run in the governor.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "node/kfd/kfd_abi.h"
#include "qos/clock.h"

#define PAUSE_US 20000
#define NICENESS (-10) /* as for the governor and the holder */

static int kfd_fd;
static pid_t target;

static int call(enum kfd_debug_op op, struct kfd_debug_args *args)
{
	args->pid = (uint32_t)target;
	args->op = op;
	int result = ioctl(kfd_fd, KFD_DEBUG_TRAP, args);

	if (result < 0)
		err(1, "operation %d", op);
	return result;
}

static uint32_t attach(uint32_t ids[KFD_MAX_QUEUES])
{
	static struct kfd_queue_entry entries[KFD_MAX_QUEUES];
	struct kfd_runtime_info runtime;
	struct kfd_debug_args enable = { .enable = { 0, (uintptr_t)&runtime, sizeof(runtime),
						     (uint32_t)open("/dev/null", O_WRONLY) } };
	struct kfd_debug_args list = { .snapshot = { KFD_EVENT_QUEUE_NEW, (uintptr_t)entries,
						     KFD_MAX_QUEUES, sizeof(*entries) } };

	kfd_fd = open("/dev/kfd", O_RDWR);
	if (kfd_fd < 0 || ptrace(PTRACE_SEIZE, target, NULL, NULL))
		err(1, "attaching");
	call(KFD_OP_ENABLE, &enable);
	call(KFD_OP_QUEUE_SNAPSHOT, &list);
	for (uint32_t i = 0; i < list.snapshot.count; i++)
		ids[i] = entries[i].id;
	return list.snapshot.count;
}

static void suspend(uint32_t *ids, uint32_t count)
{
	if (call(KFD_OP_SUSPEND, &(struct kfd_debug_args){ .suspend = { 0, (uintptr_t)ids, count,
									0 } }) != (int)count)
		errx(1, "not every queue was suspended");
}

static void resume(uint32_t *ids, uint32_t count)
{
	call(KFD_OP_RESUME, &(struct kfd_debug_args){ .resume = { (uintptr_t)ids, count } });
}

static void time_suspends(long times)
{
	uint32_t ids[KFD_MAX_QUEUES], count = attach(ids);

	for (; times > 0; times--) {
		int64_t start_ns = clock_now_ns(&system_clock);

		suspend(ids, count);
		printf("%" PRId64 "\n", clock_now_ns(&system_clock) - start_ns);
		usleep(PAUSE_US);
		resume(ids, count);
		usleep(PAUSE_US);
	}
}

/* Each byte is the first letter of a gate line: "begin" or "end". */
static void toggle_on_request(int fd)
{
	uint32_t ids[KFD_MAX_QUEUES], count = attach(ids);

	for (char letter; read(fd, &letter, 1) == 1;)
		(letter == 'b' ? suspend : resume)(ids, count);
}

static int accept_service(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0), fd = -1;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 1) ||
	    (fd = accept(listener, NULL, NULL)) < 0)
		err(1, "%s", path);
	unlink(path);
	return fd;
}

static void sleep_until_next_millisecond(void)
{
	int64_t next_ns = (clock_now_ns(&system_clock) / NS_PER_MS + 1) * NS_PER_MS;

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec){ next_ns / NS_PER_S, next_ns % NS_PER_S }, NULL);
}

/* The service's lines are 20 ms apart or more, so each read gets one. */
static void relay_requests(int service_fd, int holder_fd, bool polls)
{
	char line[64];

	for (ssize_t size;
	     (size = recv(service_fd, line, sizeof(line), polls ? MSG_DONTWAIT : 0));) {
		if (size > 0 && (*line == 'b' || *line == 'e') && write(holder_fd, line, 1) != 1)
			err(1, "passing a request on");
		if (polls)
			sleep_until_next_millisecond();
	}
}

/* Forks. Returns one end of a socket to the child, and gives the parent the other in *@write_fd. */
static int fork_reader(int *write_fd)
{
	int ends[2];
	pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) ? -1 : fork();

	if (child < 0)
		err(1, "starting a process");
	close(ends[!child]);
	if (!child)
		return ends[0];
	*write_fd = ends[1];
	return -1;
}

static void govern(const char *socket_path, bool polls)
{
	int next_fd = -1, read_fd;

	if (setpriority(PRIO_PROCESS, 0, NICENESS))
		err(1, "setpriority");
	if ((read_fd = fork_reader(&next_fd)) >= 0)
		toggle_on_request(read_fd);
	else if (polls && (read_fd = fork_reader(&next_fd)) >= 0)
		relay_requests(read_fd, next_fd, false);
	else
		relay_requests(accept_service(socket_path), next_fd, polls);
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4)
		errx(2, "usage: bare-toggle PID COUNT | bare-toggle PID gate|poll SOCKET");
	target = (pid_t)strtol(argv[1], NULL, 10);
	if (argc == 3)
		time_suspends(strtol(argv[2], NULL, 10));
	else
		govern(argv[3], strcmp(argv[2], "poll") == 0);
	return 0;
}
