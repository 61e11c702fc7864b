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
#include "qos/error.h"

/* The name differs from the holder's, so that killing holders by name spares the supervisor. */
#define SUPERVISOR_NAME "gputop-qos-mend"
/* A thread that is on its way to sleep in the driver does not show at once. */
#define LOOKS_AFTER_DEATH 3
#define LOOK_PAUSE_MS 500

static void repair_after_holder(int root_fd, struct process_id process, int looks)
{
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);
	bool repaired = false;

	for (int look = 0; look < looks && !repaired && !outcome.cause; look++) {
		if (look)
			poll(NULL, 0, LOOK_PAUSE_MS);
		watchdog_renew();
		outcome = repair_process(root_fd, process, &repaired);
	}
	if (outcome.cause)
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
	/* A repair traces the job, and claimants wait only for a tracer of this name. */
	prctl(PR_SET_NAME, HOLD_PROGRAM);
	/* A holder that exits with a failure never attached. */
	if (WIFSIGNALED(status) || WEXITSTATUS(status) == STATUS_DONE)
		repair_after_holder(root_fd, process, WIFSIGNALED(status) ? LOOKS_AFTER_DEATH : 1);
	_exit(STATUS_DONE);
}
