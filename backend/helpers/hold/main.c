/*
 * gputop-qos-hold, the holder: it keeps one process's GPU queues suspended. The kernel resumes them
 * when the holder ends, for whatever reason, which is why it is a small process of its own. The
 * main program starts it as `gputop-qos-hold hold|repair PID START_TIME`, with a socket to itself
 * as descriptor 3.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "helpers/hold/main_loop.h"
#include "helpers/hold/own_cgroup.h"
#include "helpers/hold/repair.h"
#include "helpers/hold/supervisor.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "qos/error.h"
#include "qos/text.h"

/* The holder must get the CPU: requests wait for it, and its watchdog kills it if it is starved. */
#define NICENESS (-10)

static bool parse_arguments(int argc, char **argv, struct process_id *process, bool *repair)
{
	uint64_t pid, start_time;

	if (argc != 4 || !text_to_u64(argv[2], 10, &pid) ||
	    !text_to_u64(argv[3], 10, &start_time) || pid > INT32_MAX || start_time > INT64_MAX)
		return false;
	*process = (struct process_id){ (pid_t)pid, (int64_t)start_time };
	*repair = strcmp(argv[1], "repair") == 0;
	return *repair || strcmp(argv[1], "hold") == 0;
}

static bool has_claimant(void)
{
	struct stat first;

	return fstat(HOLD_SOCKET_FIRST_FD, &first) == 0 && S_ISSOCK(first.st_mode);
}

/* Forks, and the parent exits at once, so that our caller reaps it now and has no zombie later. */
static bool detach_from_caller(void)
{
	sigset_t all;
	pid_t child;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, the supervisor could not wait for us */
	child = fork();
	if (child > 0)
		_exit(STATUS_DONE);
	if (child < 0 || setsid() < 0 || chdir("/") || !files_close_above(HOLD_SOCKET_FIRST_FD))
		return false;
	prctl(PR_SET_NAME, HOLD_PROGRAM);
	setpriority(PRIO_PROCESS, 0, NICENESS);
	own_cgroup_leave_freezer();
	return true;
}

static struct hold_outcome prepare_process(struct process_id process, bool repair, int *root_fd,
					   struct job_signals **signals)
{
	int error;

	if (geteuid() || hold_socket_peer(HOLD_SOCKET_FIRST_FD) < 0)
		return hold_outcome(HOLD_NOT_ROOT, 0);
	if (!procfs_in_host_pid_namespace())
		return hold_outcome(HOLD_PID_NAMESPACE, 0);
	if (process.pid <= 1 || !process.start_time)
		return hold_outcome(HOLD_BAD_REQUEST, 0);
	if (!detach_from_caller())
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	*root_fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (*root_fd < 0 || (!repair && !(*signals = job_signals_create(process.pid))))
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	error = repair ? 0 : supervisor_start(*root_fd, process, *signals);
	if (!error)
		error = watchdog_start();
	return hold_outcome(error ? HOLD_SYSTEM_ERROR : HOLD_OK, error);
}

static struct hold_outcome run_hold(struct hold_target *target, int root_fd,
				    struct process_id process, struct job_signals *signals)
{
	struct hold_outcome outcome = target_open(target, root_fd, process, signals);

	if (!outcome.cause)
		outcome = main_loop_run(target, HOLD_SOCKET_FIRST_FD);
	if (!outcome.cause)
		supervisor_start_second_if_needed(process, target->was_taken_over);
	return outcome;
}

static struct hold_outcome run_repair(int root_fd, struct process_id process, bool *repaired)
{
	struct hold_outcome outcome = repair_process(root_fd, process, false, repaired);

	/* A newer holder, another repair or the dead holder's supervisor will see to it. */
	if (outcome.cause == HOLD_HAS_HOLDER || outcome.cause == HOLD_TRACED)
		return hold_outcome(HOLD_OK, 0);
	return outcome;
}

int main(int argc, char **argv)
{
	static struct hold_target target;
	struct process_id process;
	struct job_signals *signals = NULL;
	struct message last;
	bool repair;
	int root_fd = -1;

	if (!parse_arguments(argc, argv, &process, &repair) || !has_claimant()) {
		fputs(HOLD_PROGRAM " is started by gputop-qos; use `gputop-qos suspend PID`\n",
		      stderr);
		return STATUS_USAGE;
	}
	last = (struct message){ .type = repair ? MESSAGE_REPAIRED : MESSAGE_ENDED,
				 .outcome = prepare_process(process, repair, &root_fd, &signals) };
	if (!last.outcome.cause)
		last.outcome = repair ? run_repair(root_fd, process, &last.touched)
				      : run_hold(&target, root_fd, process, signals);
	if (repair || last.outcome.cause)
		hold_socket_send(HOLD_SOCKET_FIRST_FD, &last);
	if (last.outcome.cause)
		return repair ? STATUS_FAILED : STATUS_REFUSED;
	return target.was_taken_over ? STATUS_FAILED : STATUS_DONE;
}
