/*
 * The types that a holder and its clients share. A holder is the helper process that keeps one
 * process's GPU queues suspended. A claim is one client's request that it do so, and that client
 * is the claimant: a console, a `suspend` command or the governor.
 */
#ifndef HOLD_PROTOCOL_TYPES_H
#define HOLD_PROTOCOL_TYPES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "qos/clock.h"

#define HOLD_PROGRAM "gputop-qos-hold"
/* The holder's parent has another name, so that killing holders by name spares it. */
#define HOLD_SUPERVISOR_NAME "gputop-qos-mend"
#define HOLD_MAX_CLAIMS 16 /* on one process */
#define HOLD_WHO_SIZE 33
#define HOLD_NO_LIMIT TIME_NEVER
/* A governed job gets its minimum run once in every period of this length. */
#define HOLD_MIN_RUN_PERIOD_NS (30 * NS_PER_S)
/* What stands in for HOLD_NO_LIMIT where the holder cannot see the job's signals. */
#define HOLD_UNWATCHED_LIMIT_NS (300 * NS_PER_S)
/* The longest that a holder may spend in one driver call before its watchdog kills it. */
#define HOLD_WATCHDOG_LONG_NS (12 * NS_PER_S)

/* Who makes a claim. */
enum hold_kind {
	HOLD_KIND_CONSOLE,
	HOLD_KIND_SCRIPT,
	HOLD_KIND_GOVERNOR,
	HOLD_KIND_COUNT,
};

/* What a claimant asks for. */
struct hold_terms {
	enum hold_kind kind;
	char who[HOLD_WHO_SIZE];  /* the user behind sudo */
	int64_t limit_ns;	  /* time from placing or renewal to the end; or HOLD_NO_LIMIT */
	int64_t linger_ns;	  /* stay attached this long afterwards, while the claimant lives */
	int64_t min_run_ns;	  /* governor only: running time that the job gets in each period */
	uint8_t grace;		  /* thousands of GPU cycles that waves get before they are saved */
	uint64_t release_signals; /* further signals to the job that end the hold: bit N-1 for N */
};

/* A claim as the status file shows it. Times are on the monotonic clock. */
struct hold_claim {
	uint64_t id;
	enum hold_kind kind;
	char who[HOLD_WHO_SIZE];
	pid_t claimant;
	bool ends_with_client; /* false once the claimant has asked it to persist */
	bool suspending;       /* false for a governor that is letting the job run */
	int64_t since_ns;
	int64_t deadline_ns; /* or HOLD_NO_LIMIT */
};

/* What a holder writes to its status file. */
struct hold_status {
	pid_t holder;
	bool suspended; /* false: attached and idle */
	uint32_t queues;
	uint32_t claim_count;
	struct hold_claim claims[HOLD_MAX_CLAIMS];
};

/*
 * Why a claim was refused or has ended. These values are sent between programs, so add new ones at
 * the end. Brackets say what hold_outcome.detail holds. error_text.c has the wording of each.
 */
enum hold_cause {
	HOLD_OK,
	HOLD_DROPPED,
	HOLD_DEADLINE,
	HOLD_RELEASED,	/* someone ran `resume`, or signalled the holder [signal] */
	HOLD_PEER,	/* another rank's hold ended */
	HOLD_ABANDONED, /* the claimant left, or stalled while placing */
	HOLD_JOB_ENDED,
	HOLD_JOB_SIGNALLED, /* [signal] */
	HOLD_RUNTIME_STOPPED,
	HOLD_DESTROY_BLOCKED,
	HOLD_HOLDER_DIED,
	HOLD_NO_ANSWER,
	HOLD_NOT_ROOT,
	HOLD_PID_NAMESPACE,
	HOLD_NO_PROCESS, /* gone, or the pid is now another's */
	HOLD_NO_QUEUES,
	HOLD_TRACED,	    /* [the tracer] */
	HOLD_PTRACE_DENIED, /* [errno] */
	HOLD_DEBUGGED,
	HOLD_NO_DEVICE,	    /* [errno] */
	HOLD_OLD_DRIVER,    /* [minor version] */
	HOLD_RUNTIME_STATE, /* [state] */
	HOLD_PREEMPTION,
	HOLD_QUEUE_REFUSED, /* [queue id] */
	HOLD_DRIVER_ERROR,  /* [errno] */
	HOLD_TOO_MANY_CLAIMS,
	HOLD_BAD_REQUEST,
	HOLD_OTHER_VERSION,
	HOLD_NO_SOCKET,	   /* [errno] */
	HOLD_NO_PROGRAM,   /* [errno] */
	HOLD_SYSTEM_ERROR, /* [errno] */
	HOLD_UNKILLABLE,   /* [the holder] */
	HOLD_TOO_MANY_PROCESSES,
	HOLD_TRACER_CAME, /* [the tracer] */
	HOLD_TAKEN_OVER,  /* a GPU debugger made itself the owner of our session [the tracer] */
	HOLD_NO_MAIN_THREAD,
	HOLD_SDMA_HAZARD,    /* [enum sdma_hazard] */
	HOLD_UNACQUIRED_GPU, /* [the GPU's render minor] */
	HOLD_SECONDARY_CONTEXT,
	HOLD_HAZARDS_UNKNOWN, /* the files that rule out those three are unreadable [errno] */
	HOLD_HAS_HOLDER,      /* another holder won the election */
	HOLD_CANNOT_LOOK,     /* for its holder [errno] */
	HOLD_CAUSE_COUNT,
};

/* How sure it is that the job has a GPU's last SDMA slot. */
enum sdma_hazard {
	SDMA_HAZARD_CERTAIN,
	SDMA_HAZARD_OFF_RUNLIST, /* the runlist lacks some of its SDMA queues */
	SDMA_HAZARD_NO_RUNLIST,	 /* the runlists cannot be read */
};

struct hold_outcome {
	enum hold_cause cause;
	int detail;
};

static inline struct hold_outcome hold_outcome(enum hold_cause cause, int detail)
{
	return (struct hold_outcome){ cause, detail };
}

#endif
