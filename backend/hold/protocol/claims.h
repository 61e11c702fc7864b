/* The claims on one process, as a pure function of state, event and time. */
#ifndef HOLD_PROTOCOL_CLAIMS_H
#define HOLD_PROTOCOL_CLAIMS_H

#include "hold/protocol/types.h"

/* How long a claimant may take over one step of placing: its other ranks can be slow. */
#define CLAIMS_STEP_NS (45 * NS_PER_S)

enum claim_phase {
	CLAIM_FREE,
	CLAIM_SEIZED,
	CLAIM_ATTACHED,
	CLAIM_ACTIVE,
	CLAIM_ENDED,	 /* and the claimant has yet to be told */
	CLAIM_LINGERING, /* keeps the holder attached, and nothing else */
};

struct claim {
	enum claim_phase phase;
	uint64_t id;
	pid_t claimant;
	struct hold_terms terms;
	bool connected, ends_with_client, suspending, lingers;
	int64_t since_ns;
	int64_t deadline_ns; /* of the phase */
	enum hold_cause cause;
};

/* The job's running time, for the governor's minimum run. */
struct claims_runs {
	int64_t running_since_ns;
	int64_t min_run_met_ns; /* the job has had a minimum run in all since this time */
	int64_t partial_run_ns; /* short runs that count towards the next one */
	int64_t partial_since_ns;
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
	CLAIMS_PERSIST,
	CLAIMS_DROP,
	CLAIMS_DROP_AND_LINGER,
	CLAIMS_HANG_UP,
	CLAIMS_PEER_ENDED,
	CLAIMS_END_REPORTED, /* the claimant has been told of the end */
	/* About the process: */
	CLAIMS_TICK,
	CLAIMS_PEER_MIN_RUN,
	CLAIMS_QUEUES_SUSPENDED,
	CLAIMS_QUEUES_RESUMED,
};

struct claims_event {
	enum claims_event_type type;
	int slot;
	/* CLAIMS_PLACE: */
	uint64_t id;
	pid_t claimant;
	struct hold_terms terms;
};

/* In rising order. */
enum claims_need {
	CLAIMS_NEED_NOTHING,
	CLAIMS_NEED_SEIZED,
	CLAIMS_NEED_ATTACHED,
	CLAIMS_NEED_SUSPENDED,
};

void claims_init(struct claims *claims, int64_t now_ns);
/* Returns false, and ignores the event, if the slot's phase or terms do not allow it. */
bool claims_step(struct claims *claims, const struct claims_event *event, int64_t now_ns);

bool claims_terms_are_valid(const struct hold_terms *terms);
/* Being placed, or standing. */
bool claims_is_live(const struct claim *claim);
/* The slot for CLAIMS_PLACE: a free one, else a lingering one, else -1. */
int claims_spare_slot(const struct claims *claims);
/* The slot of a live claim, or -1. */
int claims_find(const struct claims *claims, uint64_t id);
enum claims_need claims_need(const struct claims *claims);
uint8_t claims_grace(const struct claims *claims);
/* When the next CLAIMS_TICK is due, or HOLD_NO_LIMIT. */
int64_t claims_next_ns(const struct claims *claims);
/* Fills in the standing claims and whether the queues are suspended. */
void claims_fill_status(const struct claims *claims, struct hold_status *status);

#endif
