/* Gathers what refusals go by, from the snapshot and, on a live node, from the kernel. */
#ifndef CONTROL_ACTIONS_PREFLIGHT_FACTS_H
#define CONTROL_ACTIONS_PREFLIGHT_FACTS_H

#include "control/actions/preflight.h"
#include "snapshot/source.h"

struct caller_facts preflight_caller_facts(const struct source_context *context, bool has_holders);
struct target_facts preflight_target_facts(const struct source_context *context,
					   const struct snapshot *snapshot,
					   struct process_id target);
struct hold_facts preflight_hold_facts(const struct source_context *context,
				       const struct snapshot *snapshot,
				       const struct process *process);

#endif
