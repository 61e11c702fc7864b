/*
 * The rule of each policy: from the state of its signals, it finds the reason to run or to suspend
 * offline work now. policy.c chooses the policy first, and limits the toggles afterwards.
 */
#ifndef CONTROL_GOVERNOR_POLICY_REASON_H
#define CONTROL_GOVERNOR_POLICY_REASON_H

#include "control/governor/policy.h"

/* Applies the rule of decision->acting, and lowers decision->next_ns to when that may change. */
enum policy_reason policy_reason_find(struct policy *policy, struct policy_decision *decision,
				      int64_t now_ns);

#endif
