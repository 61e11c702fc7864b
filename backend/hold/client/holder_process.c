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

_Static_assert(CHANNEL_FIRST_FD == HELPER_FIRST_FD, "where a holder finds its first claimant");

/* The same on every architecture, and unknown to old headers. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif

static void reap(void *context)
{
	struct program *program = context;
	size_t left = 0;

	for_each(child, program->children, program->child_count)
		if (waitpid(*child, NULL, WNOHANG) == 0)
			program->children[left++] = *child;
	program->child_count = left;
	if (left)
		loop_arm(program->loop, &program->reaper, loop_now_ns(program->loop) + REAP_NS);
}

void program_init(struct program *program, struct loop *loop)
{
	*program = (struct program){
		.loop = loop,
		.root_fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC),
		.reaper = { .handle = reap, .context = program },
	};
}

void program_finish(struct program *program)
{
	reap(program);
	loop_arm(program->loop, &program->reaper, TIME_NEVER);
	free(program->children);
	files_close(&program->root_fd);
}

struct hold_outcome program_check_caller(void)
{
	if (geteuid())
		return hold_outcome(HOLD_NOT_ROOT, 0);
	return hold_outcome(procfs_in_host_pid_namespace() ? HOLD_OK : HOLD_PID_NAMESPACE, 0);
}

struct hold_outcome program_find(const struct program *program, struct process_id process,
				 struct process_id *holder)
{
	struct procfs_stat stat;
	uint64_t tracer, user;

	*holder = (struct process_id){ 0 };
	if (!procfs_read_status(program->root_fd, process.pid, "TracerPid", 10, &tracer) ||
	    (tracer && !procfs_is_same(program->root_fd, process)))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	if (!tracer || !procfs_read_stat(program->root_fd, (pid_t)tracer, &stat) ||
	    !procfs_read_status(program->root_fd, (pid_t)tracer, "Uid", 10, &user))
		return hold_outcome(HOLD_OK, 0);
	/* Anyone can take the name. */
	if (user || strcmp(stat.name, HOLD_PROGRAM) != 0)
		return hold_outcome(HOLD_TRACED, (int)tracer);
	*holder = stat.id;
	return hold_outcome(HOLD_OK, 0);
}

static struct hold_outcome run(struct program *program, char *mode, struct process_id process,
			       int fd)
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
	*ARRAY_PUSH(program->children, program->child_count) = child;
	reap(program);
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome program_start(struct program *program, struct process_id process,
				  const struct message *claim, int *fd)
{
	struct hold_outcome outcome;
	int pair[2], error;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair))
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	error = claim ? channel_send(pair[0], claim) : 0;
	outcome = error ? hold_outcome(HOLD_SYSTEM_ERROR, -error)
			: run(program, claim ? "hold" : "repair", process, pair[1]);
	close(pair[1]);
	*fd = pair[0];
	if (outcome.cause)
		files_close(fd);
	return outcome;
}

void program_signal(const struct program *program, struct process_id holder, int signal)
{
	/* A pidfd, where the kernel has them, closes the gap between the check and the signal. */
	int pidfd = (int)syscall(SYS_pidfd_open, holder.pid, 0);

	if (procfs_is_same(program->root_fd, holder) &&
	    (pidfd < 0 ||
	     (syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0) && errno != ESRCH)))
		kill(holder.pid, signal);
	files_close(&pidfd);
}

void program_hang_up(const struct program *program, int *fd)
{
	if (*fd >= 0)
		loop_unwatch(program->loop, *fd);
	files_close(fd);
}
