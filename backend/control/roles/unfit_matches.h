/*
 * Warns of an --online or --offline match that fits no GPU process, since a typo in one would
 * otherwise leave a service unprotected without a word. It runs the user's regular expressions, so
 * it is not for the control thread.
 */
#ifndef CONTROL_ROLES_UNFIT_MATCHES_H
#define CONTROL_ROLES_UNFIT_MATCHES_H

#include "control/roles/rule_set.h"
#include "snapshot/source.h"

struct checked_match {
	struct match *match;
	bool is_online, fits;
	char warning[400]; /* "cause; fix", unless it fits */
};

/* What the last check found. A zeroed one has not checked yet. */
struct unfit_matches {
	struct checked_match *items;
	size_t count;
	uint64_t rules_version, pid_sum;
	int64_t due_ns;
};

/*
 * Tries this program's matches and those of the node's configuration file on @snapshot. It changes
 * nothing while the processes are not fully known. @events may be NULL.
 *
 * Jobs come and go, so an offline match gets a warning only at its first check. An online match
 * gets one each time that it stops fitting.
 */
void unfit_matches_check(struct unfit_matches *matches, const struct rule_set *set,
			 const struct snapshot *snapshot, struct events *events);

/*
 * Calls unfit_matches_check() if the rules or the processes have changed, or some seconds have
 * passed. While an online match fits nothing, it says so in the source MATCHES_SOURCE.
 */
void unfit_matches_update(struct unfit_matches *matches, const struct rule_set *set,
			  struct snapshot *draft, struct events *events, int64_t now_ns);

/* Returns the first that fits nothing, an online one if possible, or NULL. */
const struct checked_match *unfit_matches_find_worst(const struct unfit_matches *matches);
void unfit_matches_clear(struct unfit_matches *matches);

#endif
