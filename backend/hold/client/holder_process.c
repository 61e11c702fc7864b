#include "hold/client/holder_process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/helper_path.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"

_Static_assert(HOLD_SOCKET_FIRST_FD == CHILD_SOCKET_FD, "where a holder finds its first claimant");

/* Old headers lack these numbers, which are the same on every architecture. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif

struct hold_outcome holder_process_check_caller(void)
{
	if (geteuid())
		return hold_outcome(HOLD_NOT_ROOT, 0);
	return hold_outcome(procfs_in_host_pid_namespace() ? HOLD_OK : HOLD_PID_NAMESPACE, 0);
}

struct hold_outcome holder_process_find(int root_fd, struct process_id process,
					struct process_id *holder)
{
	struct holder_entry *entries;
	size_t count;
	int error = holder_identity_list(root_fd, &entries, &count);

	*holder = (struct process_id){ 0 };
	for_each(entry, entries, count)
		if (process_id_equal(entry->process, process))
			*holder = entry->holder;
	free(entries);
	return error && !holder->pid ? hold_outcome(HOLD_SYSTEM_ERROR, -error)
				     : hold_outcome(HOLD_OK, 0);
}

/* The kernel resumes the queues when the holder's last thread gives up its memory. */
int holder_process_has_ended(int root_fd, struct process_id holder)
{
	struct procfs_stat stat;
	uint64_t threads;

	if (!procfs_read_stat(root_fd, holder.pid, &stat) ||
	    !procfs_read_status(root_fd, holder.pid, "Threads", 10, &threads))
		return errno == ENOENT || errno == ESRCH ? 1 : -errno;
	return !process_id_equal(stat.id, holder) || (stat.state == 'Z' && threads <= 1);
}

static struct hold_outcome spawn_holder(char *mode, struct process_id process, int fd, pid_t *child)
{
	char path[PATH_MAX], pid[16], start_time[24];
	struct error missing;
	int error;

	if (!helper_path(HOLD_PROGRAM, path, &missing))
		return hold_outcome(HOLD_NO_PROGRAM, ENOENT);
	snprintf(pid, sizeof(pid), "%d", process.pid);
	snprintf(start_time, sizeof(start_time), "%" PRId64, process.start_time);
	error = child_spawn(path, (char *[]){ HOLD_PROGRAM, mode, pid, start_time, NULL }, fd,
			    child);
	return hold_outcome(error ? HOLD_NO_PROGRAM : HOLD_OK, error);
}

struct hold_outcome holder_process_start(struct process_id process, const struct message *claim,
					 int *fd, pid_t *child)
{
	struct hold_outcome outcome;
	int pair[2], error;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair))
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	error = claim ? hold_socket_send(pair[0], claim) : 0;
	outcome = error ? hold_outcome(HOLD_SYSTEM_ERROR, -error)
			: spawn_holder(claim ? "hold" : "repair", process, pair[1], child);
	close(pair[1]);
	*fd = pair[0];
	if (outcome.cause)
		files_close(fd);
	return outcome;
}

void holder_process_signal(int root_fd, struct process_id holder, int signal)
{
	/* A pidfd, where the kernel has them, closes the gap between the check and the signal. */
	int pidfd = (int)syscall(SYS_pidfd_open, holder.pid, 0);
	bool is_sent = pidfd >= 0 && procfs_is_same_process(root_fd, holder) &&
		       syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0) == 0;

	/* The pidfd may have been our last free descriptor, which the check needs. */
	files_close(&pidfd);
	if (!is_sent && procfs_is_same_process(root_fd, holder))
		kill(holder.pid, signal);
}
