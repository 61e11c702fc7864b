/* A MATCH: pid:N, name:GLOB, cmd:REGEX, user:NAME, cgroup:GLOB or job:GLOB. */
#ifndef CONTROL_ROLES_MATCH_H
#define CONTROL_ROLES_MATCH_H

#include "qos/error.h"
#include "qos/process.h"

/*
 * "pid:N@TICKS" names a process by its start time too. A plain pid is bound in this way to the
 * process that has it under @root_fd, if any, so that its next owner gets no role.
 */
struct match *match_parse(const char *text, int root_fd, struct error *error);
/* For what a person wrote: refuses what match_check() does, and binds no pid. */
struct match *match_parse_user_input(const char *text, struct error *error);
struct match *match_of_process(struct process_id id);
void match_free(struct match *match);

/* Parses to the same match. */
const char *match_text(const struct match *match);

bool match_is_process(const struct match *match, struct process_id id);

/* A pid that no process had when it was parsed. */
bool match_is_unbound_pid(const struct match *match);

/* A user name that this machine does not know. The lookup can be slow. */
bool match_is_unknown_user(const struct match *match);

/* Descendants of what matches are included. */
bool match_covers(const struct match *match, const struct process *process);
/* Whether a command or user name that has not been read could change that answer. */
bool match_is_undecided(const struct match *match, const struct process *process);

#endif
