/*
 * A MATCH is the pattern with which --online and --offline name processes: pid:N, name:GLOB,
 * cmd:REGEX, user:NAME, cgroup:GLOB or job:GLOB. This file parses one, and tests processes against
 * it. A parsed match never changes and is reference-counted, so threads can share it.
 */
#ifndef CONTROL_ROLES_MATCH_H
#define CONTROL_ROLES_MATCH_H

#include "control/roles/system_units.h"
#include "qos/error.h"
#include "qos/process.h"

#define MATCH_MAX_LENGTH 1024

enum match_kind {
	KIND_PID,
	KIND_NAME,
	KIND_CMD,
	KIND_USER,
	KIND_CGROUP,
	KIND_JOB,
	KINDS
};

/*
 * Returns a match with one reference, or NULL. "pid:N@TICKS" names a process by its start time too.
 * A plain pid is bound in that way to the process that has it under @root_fd (which may be -1), so
 * that a later process with the same pid gets no role.
 */
struct match *match_parse(const char *text, int root_fd, struct error *error);
/* Parses what a person wrote. It also refuses text that looks like a list, and binds no pid. */
struct match *match_parse_user_input(const char *text, struct error *error);
/* Returns whether @text starts as a MATCH does, with a kind and a colon. */
bool match_has_prefix(const char *text);
/* Returns the match "pid:N@TICKS" for that process. */
struct match *match_of_process(struct process_id id);
struct match *match_retain(struct match *match);
void match_release(struct match *match);

/* Returns text that parses to the same match. */
const char *match_text(const struct match *match);
enum match_kind match_kind(const struct match *match);
/* Returns the part of the text that follows the colon. */
const char *match_pattern(const struct match *match);
/* Returns the process that a pid: match names. */
struct process_id match_process(const struct match *match);

/* Returns whether the match names exactly that process, by its pid and start time. */
bool match_is_process(const struct match *match, struct process_id id);

/* Returns whether the match is a pid that no process had when it was parsed. */
bool match_is_unbound_pid(const struct match *match);

/* Returns whether the match is a user name that this machine lacks. The lookup can be slow. */
bool match_is_unknown_user(const struct match *match);

/* Returns whether @process or one of its ancestors matches. A regex can take seconds. */
bool match_covers(const struct match *match, const struct process *process);
/* Returns whether a command or user name that is still unread could change match_covers(). */
bool match_is_undecided(const struct match *match, const struct process *process);
/* Returns whether @process fits only by being in a user's own unit that is named like one of
 * @units. */
bool match_is_imitated(const struct match *match, const struct process *process,
		       const struct system_units *units);

#endif
