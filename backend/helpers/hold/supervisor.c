#include "helpers/hold/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helpers/hold/log.h"
#include "helpers/hold/repair.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/error.h"

/* The name differs from the holder's, so that killing holders by name spares the supervisor. */
#define SUPERVISOR_NAME "gputop-qos-mend"
/* A thread that is on its way to sleep in the driver does not show at once. */
#define LOOKS_AFTER_DEATH 3
#define LOOK_PAUSE_MS 500
#define TRACER_POLL_MS 100

static bool is_traced(struct hold_outcome outcome)
{
	return outcome.cause == HOLD_TRACED || outcome.cause == HOLD_TAKEN_OVER;
}

/* Waits for as long as another tracer stays, since the repair has to trace the job itself. */
static struct hold_outcome repair_when_untraced(int root_fd, struct process_id process,
						bool holder_was_killed, bool *repaired)
{
	for (;;) {
		watchdog_renew();
		/* Under the holder's name, claimants wait for us and the console does not list us.
		 */
		prctl(PR_SET_NAME, HOLD_PROGRAM);
		struct hold_outcome outcome =
			repair_process(root_fd, process, holder_was_killed, repaired);
		struct procfs_stat tracer;

		prctl(PR_SET_NAME, SUPERVISOR_NAME);
		if (!is_traced(outcome))
			return outcome;
		do {
			watchdog_renew();
			poll(NULL, 0, TRACER_POLL_MS);
		} while (holder_identity_find_tracer(root_fd, process.pid, &tracer) ==
				 TRACER_FOREIGN &&
			 procfs_is_same_process(root_fd, process));
	}
}

static void repair_after_holder(int root_fd, struct process_id process, bool was_killed)
{
	bool repaired = false;
	struct hold_outcome outcome = repair_when_untraced(root_fd, process, was_killed, &repaired);

	for (int look = 1; was_killed && look < LOOKS_AFTER_DEATH && !repaired &&
			   (!outcome.cause || outcome.cause == HOLD_HAS_HOLDER);
	     look++) {
		watchdog_renew();
		poll(NULL, 0, LOOK_PAUSE_MS);
		outcome = repair_when_untraced(root_fd, process, false, &repaired);
	}
	if (outcome.cause && outcome.cause != HOLD_HAS_HOLDER)
		log_outcome(process.pid, outcome);
	else if (repaired)
		log_repair(process.pid);
}

int supervisor_start(int root_fd, struct process_id process)
{
	pid_t holder = fork();
	int status;

	if (holder <= 0)
		return holder ? errno : 0;
	close(HOLD_SOCKET_FIRST_FD);
	prctl(PR_SET_NAME, SUPERVISOR_NAME);
	if (waitpid(holder, &status, 0) != holder || watchdog_start())
		_exit(STATUS_FAILED);
	if (WIFSIGNALED(status))
		log_outcome(process.pid, hold_outcome(HOLD_HOLDER_DIED, 0));
	/* A holder that exits with a failure never attached. */
	if (WIFSIGNALED(status) || WEXITSTATUS(status) == STATUS_DONE)
		repair_after_holder(root_fd, process, WIFSIGNALED(status));
	_exit(STATUS_DONE);
}
