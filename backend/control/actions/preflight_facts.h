/*
 * Gathers the facts that the checks in preflight.h go by, from a snapshot and, on a live node, from
 * /proc and /sys. `doctor` and `selftest` use them too, so that they say what a hold would say.
 */
#ifndef CONTROL_ACTIONS_PREFLIGHT_FACTS_H
#define CONTROL_ACTIONS_PREFLIGHT_FACTS_H

#include "control/actions/preflight.h"
#include "snapshot/source.h"

/* @has_holders is false for a captured tree, which has no processes to hold. */
struct caller_facts preflight_caller_facts(const struct source_context *context, bool has_holders);
/* The rest use only root_fd and is_live of @context. */
struct target_facts preflight_target_facts(const struct source_context *context,
					   const struct snapshot *snapshot,
					   struct process_id target);
struct hold_facts preflight_hold_facts(const struct source_context *context,
				       const struct snapshot *snapshot,
				       const struct process *process);

/* Returns @target as @snapshot has it, or NULL if preflight_check_target() refuses it. */
const struct process *preflight_find_target(const struct source_context *context,
					    const struct snapshot *snapshot,
					    struct process_id target, struct error *error);

#endif
