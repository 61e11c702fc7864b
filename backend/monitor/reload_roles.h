/*
 * What a reload must do about roles, apart from replacing the rules. Everything here may run the
 * user's regular expressions, so it is for the sampler's thread.
 */
#ifndef MONITOR_RELOAD_ROLES_H
#define MONITOR_RELOAD_ROLES_H

#include "base/arena.h"
#include "control/actions/control.h"
#include "qos/strbuf.h"

/*
 * Rewrites each pid:N in @settings that @roles has bound already, so that it goes on naming that
 * process. Otherwise a line that was left in the file would pass to whoever has the pid by now.
 * The new lists come from @arena, and the old ones are not changed.
 */
void reload_roles_keep_pids(struct roles *roles, struct settings *settings, struct arena *arena);

/*
 * Resumes each job in @snapshot that is online and held by hand. A hold that was left to its
 * deadline has no program behind it that would notice the new role.
 */
void reload_roles_release_online(struct control *control, const struct snapshot *snapshot);

/* Appends a remark to @report if any process is online only by a match that is gone. */
void reload_roles_remark_on_remembered(struct roles *roles, const struct snapshot *snapshot,
				       struct strbuf *report);

#endif
