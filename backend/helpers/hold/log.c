#include "helpers/hold/log.h"

#include <inttypes.h>

#include "base/syslog.h"
#include "hold/protocol/error_text.h"
#include "qos/memory.h"
#include "qos/text.h"

static void log_unattended_end(const struct claim *claim, pid_t pid, struct hold_outcome outcome)
{
	int64_t held_ms = (clock_now_ns(&system_clock) - claim->since_ns) / NS_PER_MS;
	char why[HOLD_ERROR_TEXT_SIZE];

	if (outcome.cause == HOLD_ABANDONED)
		text_format(why, sizeof(why), "process %d, which made it, is gone",
			    claim->claimant);
	else
		hold_error_text(outcome, pid, why);
	syslog_send(LOG_NOTICE, "%s's hold on %d ended after %" PRId64 ".%03d s: %s",
		    claim->terms.kind == HOLD_KIND_GOVERNOR ? "the governor" : claim->terms.who,
		    pid, held_ms / MS_PER_S, (int)(held_ms % MS_PER_S), why);
}

/* A claim that ended with HOLD_PEER is logged by the other rank's holder, which knows why. */
void log_unattended_ends(const struct claims *claims, pid_t pid, struct hold_outcome outcome)
{
	for_each(claim, claims->slots, HOLD_MAX_CLAIMS) {
		if (claim->connected || !claim->since_ns)
			continue;
		if (claim->phase == CLAIM_ENDED && claim->cause != HOLD_PEER)
			log_unattended_end(claim, pid, hold_outcome(claim->cause, 0));
		else if (claim->phase == CLAIM_ACTIVE && outcome.cause)
			log_unattended_end(claim, pid, outcome);
	}
}

void log_outcome(pid_t pid, struct hold_outcome outcome)
{
	char text[HOLD_ERROR_TEXT_SIZE];

	syslog_send(LOG_WARNING, "%s", hold_error_text(outcome, pid, text));
}

void log_repair(pid_t pid)
{
	syslog_send(LOG_WARNING, "repaired %d, which was stuck in the driver", pid);
}

void log_repair_given_up(pid_t pid)
{
	syslog_send(LOG_ERR, "could not repair %d after its hold; run `gputop-qos resume %d`", pid,
		    pid);
}
