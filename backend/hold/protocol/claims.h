/*
 * The state machine of the claims on one process. It decides whether the queues must be suspended,
 * when each claim ends, and when a governed job is owed its minimum run. It does no I/O and is
 * given the time, so the real holder, the demo and the simulator all use it.
 */
#ifndef HOLD_PROTOCOL_CLAIMS_H
#define HOLD_PROTOCOL_CLAIMS_H

#include "hold/protocol/types.h"

/* How long a claimant may take over one step of placing: its other ranks can be slow. */
#define CLAIMS_STEP_NS (45 * NS_PER_S)

enum claim_phase {
	CLAIM_FREE,
	CLAIM_ACCEPTED,	 /* the GPU has not been touched for it */
	CLAIM_ATTACHED,	 /* the driver is in debug mode for the process */
	CLAIM_ACTIVE,	 /* in force: suspending, or a governor that is letting the job run */
	CLAIM_ENDED,	 /* over, but the claimant has yet to be told */
	CLAIM_LINGERING, /* over, but keeps the holder attached so that the next claim is cheap */
};

struct claim {
	enum claim_phase phase;
	uint64_t id;
	pid_t claimant;
	struct hold_terms terms;
	bool connected;	       /* the claimant has not hung up */
	bool ends_with_client; /* false after CLAIMS_PERSIST */
	bool suspending;       /* it asks for the queues to be suspended */
	bool lingers;	       /* it goes from CLAIM_ENDED to CLAIM_LINGERING */
	int64_t since_ns;
	int64_t deadline_ns; /* when the present phase times out */
	enum hold_cause cause;
};

/* Accounts for the job's running time, to tell when a minimum run must be forced. */
struct claims_runs {
	int64_t running_since_ns;
	/*
	 * The start of the latest stretch in which the job's running time added up to the minimum
	 * run. A forced run begins one period after this.
	 */
	int64_t min_run_met_ns;
	int64_t partial_run_ns;	   /* the sum of the short runs since then */
	int64_t partial_since_ns;  /* when the first of those began */
	int64_t forced_run_end_ns; /* the end of the last forced run */
};

struct claims {
	struct claim slots[HOLD_MAX_CLAIMS];
	struct claims_runs runs;
	bool suspended;	 /* what the driver last did */
	bool in_min_run; /* a forced run is due or under way */
};

enum claims_event_type {
	/* About one slot: */
	CLAIMS_PLACE,
	CLAIMS_ATTACH,
	CLAIMS_SUSPEND,
	CLAIMS_RUN,
	CLAIMS_RENEW,
	CLAIMS_PERSIST, /* the claim is to outlive its claimant */
	CLAIMS_DROP,
	CLAIMS_DROP_AND_LINGER,
	CLAIMS_HANG_UP,
	CLAIMS_PEER_ENDED,   /* the same claim has ended at another rank's holder */
	CLAIMS_END_REPORTED, /* the claimant has been told of the end */
	/* About the process: */
	CLAIMS_TICK,	     /* only time has passed */
	CLAIMS_PEER_MIN_RUN, /* another rank has begun a forced run */
	CLAIMS_QUEUES_SUSPENDED,
	CLAIMS_QUEUES_RESUMED,
};

struct claims_event {
	enum claims_event_type type;
	int slot;
	/* Only for CLAIMS_PLACE: */
	uint64_t id;
	pid_t claimant;
	struct hold_terms terms;
};

/* What the claims require of the holder. Each value includes the ones before it. */
enum claims_need {
	CLAIMS_NEED_NOTHING,
	CLAIMS_NEED_HOLDER,
	CLAIMS_NEED_ATTACHED,
	CLAIMS_NEED_SUSPENDED,
};

void claims_init(struct claims *claims, int64_t now_ns);
/* Applies an event. Returns false, and ignores it, if the slot's phase or terms forbid it. */
bool claims_step(struct claims *claims, const struct claims_event *event, int64_t now_ns);

bool claims_terms_are_valid(const struct hold_terms *terms);
/* Returns whether the claim is being placed or is active. */
bool claims_is_live(const struct claim *claim);
/* Returns the slot for CLAIMS_PLACE: a free one, else a lingering one, else -1. */
int claims_spare_slot(const struct claims *claims);
/* Returns the slot of the live claim with this id, or -1. */
int claims_find(const struct claims *claims, uint64_t id);
/* Returns what the most demanding claim requires. */
enum claims_need claims_need(const struct claims *claims);
/* Returns the longest grace period among the claims that are suspending. */
uint8_t claims_grace(const struct claims *claims);
/* Returns the further signals that the live claims want to end the hold. */
uint64_t claims_release_signals(const struct claims *claims);
/* Returns when the next CLAIMS_TICK is due, or HOLD_NO_LIMIT. */
int64_t claims_next_ns(const struct claims *claims);
/* Fills in the active claims and whether the queues are suspended. */
void claims_fill_status(const struct claims *claims, struct hold_status *status);

#endif
