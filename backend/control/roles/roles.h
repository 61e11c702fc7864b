/*
 * Decides which processes are online and which are offline. It keeps the current set of rules,
 * made from this program's settings, the node's configuration file and the rules that other running
 * programs publish, and it publishes this program's own.
 *
 * Any thread may call these functions. But those marked "slow" use files or run the user's regular
 * expressions, so the control thread leaves them to a worker.
 */
#ifndef CONTROL_ROLES_ROLES_H
#define CONTROL_ROLES_ROLES_H

#include "control/roles/rule_set.h"
#include "snapshot/source.h"

/*
 * Slow. Compiles --online and --offline, and fails on a bad MATCH. Only with @is_shared does it use
 * the node's files. Under the flag ignores_roles there are never any rules.
 */
struct roles *roles_open(const struct source_context *context, bool is_shared, struct error *error);
/* Withdraws what was published and drops the opener's reference. @context may go after this. */
void roles_close(struct roles *roles);

/*
 * Slow. Replaces the rules of --online and --offline, and keeps those that were inferred or set by
 * hand. It fails on a bad MATCH, and then changes nothing. It must not follow roles_close().
 */
bool roles_configure(struct roles *roles, const struct settings *settings, struct error *error);

/* A worker that may be abandoned holds a reference, which stays usable after roles_close(). */
struct roles *roles_retain(struct roles *roles);
void roles_release(struct roles *roles);

/* Returns a number that grows whenever a rule changes, and only then. It takes no lock. */
uint64_t roles_version(const struct roles *roles);
/* Returns the current rules, for several decisions that must agree. The caller releases them. */
struct rule_set *roles_current_set(struct roles *roles);

/*
 * Slow. Reads the published rules and the configuration file's `online` keys again, and repairs
 * this program's own files. After a failure some rules may be missing, so nothing may be held.
 */
bool roles_refresh(struct roles *roles, struct error *error);
/* Returns whether the last refresh could not get another program's rules. It takes no lock. */
bool roles_lack_shared_rules(const struct roles *roles);

/* Slow. Returns the role of @process under the current rules. */
struct role_decision roles_decide(struct roles *roles, const struct process *process);
/*
 * Slow. Sets the role of every process in @draft, and remembers those that are online
 * (remembered_rules.h). Returns the version of the rules used.
 */
uint64_t roles_assign(struct roles *roles, struct snapshot *draft);

/*
 * Slow. Makes @processes and their descendants online, in place of those that @origin named before;
 * an empty list withdraws them. Any configured role overrides this, and pid 1 is ignored. The
 * operator sees "inferred from ORIGIN". A call that changes nothing writes no file.
 */
void roles_infer(struct roles *roles, const char *origin, const struct process_id *processes,
		 size_t count);

/*
 * Slow. Gives @process the role that the operator chose on the screen. It refuses to demote a
 * process that any other rule makes online. Only one thread may call this.
 */
bool roles_set(struct roles *roles, const struct process *process, enum role role,
	       struct error *error);

#endif
