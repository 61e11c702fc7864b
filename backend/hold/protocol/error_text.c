#include "hold/protocol/error_text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

/* Values of the driver's runtime state. */
#define RUNTIME_NOT_LOADED 0
#define RUNTIME_BUSY 2

/* {pid} is the process. {number}, {error} and {signal} show the outcome's detail as one. */
static const char *const wordings[HOLD_CAUSE_COUNT] = {
	[HOLD_OK] = "",
	[HOLD_DROPPED] = "the claim was dropped",
	[HOLD_DEADLINE] = "the hold reached its time limit",
	[HOLD_RELEASED] = "`resume` or a signal told the holder of {pid} to let go",
	[HOLD_PEER] = "the holders of the job's ranks lost touch; try again",
	[HOLD_ABANDONED] = "the holder of {pid} gave up waiting for us; try again",
	[HOLD_JOB_ENDED] = "process {pid} exited or ran another program",
	[HOLD_JOB_SIGNALLED] = "process {pid} got signal {number} ({signal}) and needs its queues "
			       "to act on it",
	[HOLD_RUNTIME_STOPPED] = "process {pid} shut down its GPU runtime",
	[HOLD_DESTROY_BLOCKED] = "process {pid} is destroying a queue, and we may not see which; "
				 "let root read /proc/{pid}/syscall to keep such holds",
	[HOLD_HOLDER_DIED] = "the holder of {pid} was killed, or stalled and killed itself, which "
			     "resumes the queues",
	[HOLD_NO_ANSWER] =
		"the holder of {pid} does not answer; check dmesg for a hung GPU and run "
		"`gputop-qos resume {pid}`",
	[HOLD_NOT_ROOT] = "only root can suspend and resume; run with sudo",
	[HOLD_PID_NAMESPACE] = "this is not the host's pid namespace, so KFD's pids mean other "
			       "processes here; run on the host, or with --pid=host or hostPID",
	[HOLD_NO_PROCESS] = "process {pid} has exited",
	[HOLD_NO_QUEUES] = "process {pid} has no GPU queues",
	[HOLD_TRACED] = "process {pid} is traced by process {number}; detach that debugger first",
	[HOLD_PTRACE_DENIED] =
		"cannot trace process {pid}: {error}; that takes CAP_SYS_PTRACE, "
		"kernel.yama.ptrace_scope below 3, and leave from SELinux or AppArmor",
	[HOLD_DEBUGGED] = "a GPU debugger or core dump has process {pid}; end it first",
	[HOLD_NO_DEVICE] = "cannot use /dev/kfd: {error}; a container needs that device, and a GPU "
			   "reset must finish first",
	[HOLD_OLD_DRIVER] = "KFD 1.{number} cannot suspend queues; that takes 1.13, which is in "
			    "Linux 6.5 and ROCm 5.7's driver",
	[HOLD_RUNTIME_STATE] = "the driver could not turn on debugging for process {pid} (runtime "
			       "state {number}); check dmesg for a GPU reset",
	[HOLD_PREEMPTION] =
		"a GPU did not preempt the queues of process {pid} in time; check dmesg "
		"for a GPU reset",
	[HOLD_QUEUE_REFUSED] = "the driver would not suspend queue {number} of process {pid}; try "
			       "again",
	[HOLD_DRIVER_ERROR] = "the driver refused a debug call on process {pid}: {error}; check "
			      "dmesg, and that amdgpu's sched_policy is not 2",
	[HOLD_TOO_MANY_CLAIMS] = "process {pid} has as many holds as it can take; `gputop-qos "
				 "resume {pid}` ends them all",
	[HOLD_BAD_REQUEST] = "not a valid hold on process {pid}; it needs a limit above zero, a "
			     "minimum run under 30s, and each process once, never pid 1",
	[HOLD_OTHER_VERSION] =
		"the holder of {pid} is from another version; run `gputop-qos resume "
		"{pid}`, and install both programs together",
	[HOLD_NO_SOCKET] = "no socket for the holder of {pid} in " CONTROL_FOLDER ": {error}; "
			   "`gputop-qos resume {pid}` works without it",
	[HOLD_NO_PROGRAM] = "cannot start " HOLD_PROGRAM ": {error}; install it beside gputop-qos "
			    "or in " LIBEXECDIR,
	[HOLD_SYSTEM_ERROR] =
		"no holder for process {pid}: {error}; check the limits on open files, "
		"processes and memory",
	[HOLD_UNKILLABLE] = "holder {number} of process {pid} outlives SIGKILL; check dmesg for a "
			    "hung GPU, and that its cgroup is not frozen",
	[HOLD_TOO_MANY_PROCESSES] = "the job has more than {number} GPU processes; hold some of "
				    "them with --only",
	[HOLD_TRACER_CAME] = "process {number} began to trace process {pid}, and a debugger needs "
			     "the queues to itself; hold it again when that has left",
	[HOLD_TAKEN_OVER] = "GPU debugger {number} took over the hold on process {pid}; its queues "
			    "resume when that debugger detaches",
	[HOLD_NO_MAIN_THREAD] = "the main thread of process {pid} has exited, and the driver "
				"suspends a process only through that thread",
	[HOLD_SDMA_HAZARD] =
		"process {pid} has a GPU's last SDMA slot, so suspending it could crash the kernel "
		"(a driver bug); requeue the job, or use Linux 7.3.4 or AMD's DKMS driver 6.12.12",
	[HOLD_UNACQUIRED_GPU] =
		"process {pid} may use renderD{number} but has not acquired it, so suspending it "
		"could crash the kernel (a driver bug); hide that GPU from it by its device cgroup",
	[HOLD_SECONDARY_CONTEXT] = "process {pid} has a secondary KFD context, whose queues the "
				   "driver cannot suspend; requeue the job",
	[HOLD_HAZARDS_UNKNOWN] =
		"cannot read whether suspending process {pid} could crash the kernel: {error}; run "
		"as root, with the host's /sys and /proc",
	[HOLD_CANNOT_LOOK] = "cannot tell whether process {pid} is held: {error}; check that /proc "
			     "and /sys are mounted, and the limit on open files",
	[HOLD_HAS_HOLDER] =
		"process {pid} has another holder, which is starting or leaving; try again",
};

/* Some details have a fix of their own, and these wordings replace the general one. */
static const struct {
	struct hold_outcome outcome;
	const char *wording;
} special_wordings[] = {
	{ { HOLD_RUNTIME_STATE, RUNTIME_NOT_LOADED },
	  "the GPU runtime of process {pid} has not enabled debugging; it needs ROCm 5.7 or later, "
	  "and debug firmware on every GPU that it can see" },
	{ { HOLD_RUNTIME_STATE, RUNTIME_BUSY },
	  "the GPU cannot debug process {pid} now; this model takes one debugged process at a "
	  "time, "
	  "or no CU masks, so resume the other holds" },
	{ { HOLD_DRIVER_ERROR, EBUSY },
	  "process {pid} uses cooperative launch or PC sampling, which rules out suspending on "
	  "this "
	  "GPU" },
	{ { HOLD_DRIVER_ERROR, ENODEV },
	  "process {pid} can see a GPU older than gfx9; hide that one by its device cgroup" },
	{ { HOLD_SDMA_HAZARD, SDMA_HAZARD_OFF_RUNLIST },
	  "the runlist does not show whether process {pid} has a GPU's last SDMA slot, with which "
	  "suspending it could crash the kernel (a driver bug); try again while its queues run" },
	{ { HOLD_SDMA_HAZARD, SDMA_HAZARD_NO_RUNLIST },
	  "only /sys/kernel/debug/kfd/rls shows whether process {pid} has a GPU's last SDMA slot, "
	  "with which suspending it could crash the kernel (a driver bug); run as root, with "
	  "debugfs mounted: mount -t debugfs none /sys/kernel/debug" },
	{ { HOLD_NO_PROGRAM, EMFILE },
	  "cannot start " HOLD_PROGRAM ": {error}; raise the limit on open files" },
	{ { HOLD_NO_SOCKET, EPERM },
	  CONTROL_FOLDER " is not a folder of root's with mode 0700; remove it" },
};

static const char *wording_of(struct hold_outcome outcome)
{
	for_each(special, special_wordings, ARRAY_SIZE(special_wordings))
		if (special->outcome.cause == outcome.cause &&
		    special->outcome.detail == outcome.detail)
			return special->wording;
	return wordings[outcome.cause];
}

static void write_field(char *text, size_t room, char initial, int detail, pid_t pid)
{
	char error[128];

	if (initial == 'e')
		snprintf(text, room, "%s", strerror_r(detail, error, sizeof(error)));
	else if (initial == 's')
		snprintf(text, room, "%s", strsignal(detail));
	else
		snprintf(text, room, "%d", initial == 'p' ? pid : detail);
}

const char *hold_error_text(struct hold_outcome outcome, pid_t pid, char text[HOLD_ERROR_TEXT_SIZE])
{
	size_t used = 0;

	for (const char *at = wording_of(outcome); *at && used < HOLD_ERROR_TEXT_SIZE - 1; at++) {
		const char *close = *at == '{' ? strchr(at, '}') : NULL;

		if (close) {
			write_field(text + used, HOLD_ERROR_TEXT_SIZE - used, at[1], outcome.detail,
				    pid);
			used += strlen(text + used);
			at = close;
		} else {
			text[used++] = *at;
		}
	}
	text[used] = '\0';
	return text;
}
