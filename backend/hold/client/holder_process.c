#include "hold/client/holder_process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "base/helper_spawn.h"
#include "base/procfs.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define REAP_NS (20 * NS_PER_MS)

_Static_assert(HOLD_SOCKET_FIRST_FD == HELPER_FIRST_FD, "where a holder finds its first claimant");

/* The same on every architecture, and unknown to old headers. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif

static void reap(void *context)
{
	struct holder_launcher *launcher = context;
	size_t left = 0;

	for_each(child, launcher->children, launcher->child_count)
		if (waitpid(*child, NULL, WNOHANG) == 0)
			launcher->children[left++] = *child;
	launcher->child_count = left;
	if (left)
		loop_arm(launcher->loop, &launcher->reaper, loop_now_ns(launcher->loop) + REAP_NS);
}

void holder_process_init(struct holder_launcher *launcher, struct loop *loop)
{
	*launcher = (struct holder_launcher){
		.loop = loop,
		.root_fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC),
		.reaper = { .handle = reap, .context = launcher },
	};
}

void holder_process_finish(struct holder_launcher *launcher)
{
	reap(launcher);
	loop_arm(launcher->loop, &launcher->reaper, TIME_NEVER);
	free(launcher->children);
	files_close(&launcher->root_fd);
}

struct hold_outcome holder_process_check_caller(void)
{
	if (geteuid())
		return hold_outcome(HOLD_NOT_ROOT, 0);
	return hold_outcome(procfs_in_host_pid_namespace() ? HOLD_OK : HOLD_PID_NAMESPACE, 0);
}

struct hold_outcome holder_process_find(const struct holder_launcher *launcher,
					struct process_id process, struct process_id *holder)
{
	struct procfs_stat stat;
	uint64_t tracer, user;

	*holder = (struct process_id){ 0 };
	if (!procfs_read_status(launcher->root_fd, process.pid, "TracerPid", 10, &tracer) ||
	    (tracer && !procfs_is_same_process(launcher->root_fd, process)))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	if (!tracer || !procfs_read_stat(launcher->root_fd, (pid_t)tracer, &stat) ||
	    !procfs_read_status(launcher->root_fd, (pid_t)tracer, "Uid", 10, &user))
		return hold_outcome(HOLD_OK, 0);
	/* Anyone can take the name. */
	if (user || strcmp(stat.name, HOLD_PROGRAM) != 0)
		return hold_outcome(HOLD_TRACED, (int)tracer);
	*holder = stat.id;
	return hold_outcome(HOLD_OK, 0);
}

static struct hold_outcome run(struct holder_launcher *launcher, char *mode,
			       struct process_id process, int fd)
{
	char path[PATH_MAX], pid[16], start_time[24];
	struct error missing;
	pid_t child;
	int error;

	if (!helper_path(HOLD_PROGRAM, path, &missing))
		return hold_outcome(HOLD_NO_PROGRAM, ENOENT);
	snprintf(pid, sizeof(pid), "%d", process.pid);
	snprintf(start_time, sizeof(start_time), "%" PRId64, process.start_time);
	error = helper_spawn(path, (char *[]){ HOLD_PROGRAM, mode, pid, start_time, NULL }, &fd, 1,
			     &child);
	if (error)
		return hold_outcome(HOLD_NO_PROGRAM, error);
	*ARRAY_PUSH(launcher->children, launcher->child_count) = child;
	reap(launcher);
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome holder_process_start(struct holder_launcher *launcher,
					 struct process_id process, const struct message *claim,
					 int *fd)
{
	struct hold_outcome outcome;
	int pair[2], error;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair))
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	error = claim ? hold_socket_send(pair[0], claim) : 0;
	outcome = error ? hold_outcome(HOLD_SYSTEM_ERROR, -error)
			: run(launcher, claim ? "hold" : "repair", process, pair[1]);
	close(pair[1]);
	*fd = pair[0];
	if (outcome.cause)
		files_close(fd);
	return outcome;
}

void holder_process_signal(const struct holder_launcher *launcher, struct process_id holder,
			   int signal)
{
	/* A pidfd, where the kernel has them, closes the gap between the check and the signal. */
	int pidfd = (int)syscall(SYS_pidfd_open, holder.pid, 0);

	if (procfs_is_same_process(launcher->root_fd, holder) &&
	    (pidfd < 0 ||
	     (syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0) && errno != ESRCH)))
		kill(holder.pid, signal);
	files_close(&pidfd);
}

void holder_process_hang_up(const struct holder_launcher *launcher, int *fd)
{
	if (*fd >= 0)
		loop_unwatch(launcher->loop, *fd);
	files_close(fd);
}
