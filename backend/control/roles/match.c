#include "control/roles/match.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/procfs.h"
#include "base/regex_compile.h"
#include "node/process/job_label.h"
#include "qos/limits.h"
#include "qos/match.h"
#include "qos/memory.h"
#include "qos/text.h"

#define KERNEL_NAME_LENGTH 15 /* TASK_COMM_LEN, less the NUL */

static const char *const prefixes[KINDS] = { "pid:", "name:", "cmd:", "user:", "cgroup:", "job:" };

struct match {
	atomic_uint references;
	enum match_kind kind;
	char text[MATCH_MAX_LENGTH + 1];
	char *pattern;	      /* the part of `text` after the colon */
	struct process_id id; /* for pid: */
	struct opt_int uid;   /* for user: with a number */
	regex_t regex;	      /* for cmd: */
};

static void format_pid_text(struct match *match)
{
	text_format(match->text, sizeof(match->text), "pid:%d", match->id.pid);
	if (match->id.start_time)
		text_append(match->text, sizeof(match->text), "@%" PRId64, match->id.start_time);
}

static bool parse_pid(struct match *match, int root_fd, struct error *error)
{
	char *ticks = match->pattern, *number = strsep(&ticks, "@");
	struct procfs_stat stat;
	int64_t pid;

	if (!text_to_int(number, 1, INT_MAX, &pid) ||
	    (ticks && !text_to_int(ticks, 1, INT64_MAX, &match->id.start_time)))
		return error_set(error, STATUS_USAGE, "not a pid; write it like pid:4120");
	match->id.pid = (pid_t)pid;
	if (!ticks && root_fd >= 0 && procfs_read_stat(root_fd, match->id.pid, &stat))
		match->id.start_time = stat.id.start_time;
	format_pid_text(match);
	return true;
}

static bool parse_pattern(struct match *match, int root_fd, struct error *error)
{
	char *pattern = match->pattern;
	size_t length = strlen(pattern);

	if (!length)
		return error_set(error, STATUS_USAGE,
				 "nothing follows the colon; add what to match");
	switch (match->kind) {
	case KIND_PID:
		return parse_pid(match, root_fd, error);
	case KIND_CMD:
		return regex_compile(&match->regex, pattern, REG_NOSUB, error);
	case KIND_USER:
		match->uid.known = text_to_int(pattern, 0, UINT32_MAX, &match->uid.value);
		return true;
	case KIND_CGROUP:
		while (length > 1 && pattern[length - 1] == '/')
			pattern[--length] = '\0';
		return true;
	case KIND_NAME:
		/* The kernel keeps only so much of a name, so a longer one would never match. */
		if (strcspn(pattern, "*?[\\") >= KERNEL_NAME_LENGTH)
			pattern[MIN(length, KERNEL_NAME_LENGTH)] = '\0';
		return true;
	default:
		return true;
	}
}

static bool parse_text(struct match *match, const char *text, int root_fd, struct error *error)
{
	if (strlen(text) > MATCH_MAX_LENGTH || strpbrk(text, "\r\n"))
		return error_set(error, STATUS_USAGE,
				 "a MATCH is one line of at most %d bytes; give several instead",
				 MATCH_MAX_LENGTH);
	memcpy(match->text, text, strlen(text) + 1);
	for (match->kind = 0; match->kind < KINDS; match->kind++) {
		size_t length = strlen(prefixes[match->kind]);

		match->pattern = match->text + length;
		if (strncasecmp(text, prefixes[match->kind], length) == 0)
			return parse_pattern(match, root_fd, error);
	}
	return error_set(
		error, STATUS_USAGE,
		"not a MATCH; write pid:N, name:GLOB, cmd:REGEX, user:NAME, cgroup:GLOB or "
		"job:GLOB");
}

struct match *match_parse(const char *text, int root_fd, struct error *error)
{
	struct match *match = memory_alloc(1, sizeof(*match));

	match->references = 1;
	if (parse_text(match, text, root_fd, error))
		return match;
	free(match);
	return NULL;
}

bool match_has_prefix(const char *text)
{
	for_each(prefix, prefixes, KINDS)
		if (strncasecmp(text, *prefix, strlen(*prefix)) == 0)
			return true;
	return false;
}

static bool has_regex_prefix(const char *text)
{
	return strncasecmp(text, prefixes[KIND_CMD], strlen(prefixes[KIND_CMD])) == 0;
}

/* A regex counts even if it would be refused, or the list around it would pass for one glob. */
static bool looks_like_a_match(const char *text)
{
	if (has_regex_prefix(text))
		return text[strlen(prefixes[KIND_CMD])] != '\0';
	struct error ignored;
	struct match *match = match_parse(text, -1, &ignored);

	if (!match)
		return false;
	match_release(match);
	return true;
}

/* A list would be read as one pattern that matches nothing, and so would protect nothing. */
static bool looks_like_a_list(const char *text)
{
	bool is_regex = has_regex_prefix(text);

	if (!is_regex && strchr(text, ','))
		return true;
	for (const char *at = text; (at = strpbrk(at, is_regex ? ",\"'" : " \t;|\"'")); at++)
		if (looks_like_a_match(at + 1 + strspn(at + 1, " \t")))
			return true;
	return false;
}

struct match *match_parse_user_input(const char *text, struct error *error)
{
	if (looks_like_a_list(text)) {
		error_set(error, STATUS_USAGE,
			  "'%.60s' looks like a list; give one MATCH each time (for a real "
			  "comma or space, write ? in a glob and . in a regex)",
			  text);
		return NULL;
	}
	struct match *match = match_parse(text, -1, error);

	if (!match)
		error_prefix(error, "'%.60s'", text);
	return match;
}

bool match_check(const char *text, struct error *error)
{
	struct match *match = match_parse_user_input(text, error);

	if (!match)
		return false;
	match_release(match);
	return true;
}

const char *match_correct_role_advice(const char *typo, const char *nearest)
{
	if (!text_equal(nearest, "online") && !text_equal(nearest, "offline"))
		return nearest;
	return strpbrk(typo, "fF") ? "offline" : "online";
}

struct match *match_of_process(struct process_id id)
{
	struct match *match = memory_alloc(1, sizeof(*match));

	match->references = 1;
	match->kind = KIND_PID;
	match->id = id;
	format_pid_text(match);
	return match;
}

struct match *match_retain(struct match *match)
{
	match->references++;
	return match;
}

void match_release(struct match *match)
{
	if (--match->references)
		return;
	if (match->kind == KIND_CMD)
		regfree(&match->regex);
	free(match);
}

const char *match_text(const struct match *match)
{
	return match->text;
}

enum match_kind match_kind(const struct match *match)
{
	return match->kind;
}

const char *match_pattern(const struct match *match)
{
	return match->text + strlen(prefixes[match->kind]);
}

struct process_id match_process(const struct match *match)
{
	return match->id;
}

bool match_is_process(const struct match *match, struct process_id id)
{
	return match->kind == KIND_PID && process_id_equal(match->id, id);
}

bool match_is_unbound_pid(const struct match *match)
{
	return match->kind == KIND_PID && !match->id.start_time;
}

static bool matches_glob(const struct match *match, const char *text)
{
	return text && text[0] && fnmatch(match->pattern, text, 0) == 0;
}

static bool matches_regex(const struct match *match, const char *text)
{
	char subject[LIMIT_REGEX_SUBJECT_BYTES + 1];

	if (!text)
		return false;
	snprintf(subject, sizeof(subject), "%s", text);
	return regexec(&match->regex, subject, 0, NULL, 0) == 0;
}

/* A pattern that does not start at the root may start at any folder. */
static bool matches_cgroup(const struct match *match, const char *path)
{
	for (; path; path = strchr(path + 1, '/')) {
		if (!path[0])
			return false;
		if (fnmatch(match->pattern, path + (match->pattern[0] != '/'), FNM_LEADING_DIR) ==
		    0)
			return true;
		if (match->pattern[0] == '/')
			return !match->pattern[1];
	}
	return false;
}

static bool matches_job(const struct match *match, const struct process *process)
{
	struct job_labels labels;

	job_labels_parse(process->cgroup ? process->cgroup : "", &labels);
	for (int kind = 0; kind < JOB_LABEL_KINDS; kind++)
		if (matches_glob(match, labels.text[kind]))
			return true;
	return matches_glob(match, process->job);
}

static bool matches_process(const struct match *match, const struct ancestor *one)
{
	switch (match->kind) {
	case KIND_PID:
		return one->id.pid == match->id.pid &&
		       (!match->id.start_time || one->id.start_time == match->id.start_time);
	case KIND_NAME:
		return matches_glob(match, one->name);
	case KIND_CMD:
		return matches_regex(match, one->command);
	default:
		return text_equal(one->user, match->pattern) ||
		       (match->uid.known && one->uid.known && one->uid.value == match->uid.value);
	}
}

bool match_is_unknown_user(const struct match *match)
{
	struct passwd entry, *found;
	char buffer[4096];

	return match->kind == KIND_USER && !match->uid.known &&
	       getpwnam_r(match->pattern, &entry, buffer, sizeof(buffer), &found) == 0 && !found;
}

static bool lacks_needed_field(const struct match *match, const struct ancestor *one)
{
	if (match->kind == KIND_CMD)
		return !one->command;
	return match->kind == KIND_USER && !match->uid.known && one->uid.known && !one->user;
}

static bool test_self_and_ancestors(const struct match *match, const struct process *process,
				    bool (*test)(const struct match *match,
						 const struct ancestor *one))
{
	struct ancestor self = { process->id, process->name, process->command, process->user,
				 process->uid };

	for_each(ancestor, process->ancestors, process->ancestor_count) {
		/* Everything descends from a process of root's, so user:root would match all. */
		if (match->kind == KIND_USER && ancestor->uid.value == 0)
			continue;
		if (test(match, ancestor))
			return true;
	}
	return test(match, &self);
}

bool match_covers(const struct match *match, const struct process *process)
{
	if (match->kind == KIND_CGROUP)
		return matches_cgroup(match, process->cgroup);
	if (match->kind == KIND_JOB)
		return matches_job(match, process);
	return test_self_and_ancestors(match, process, matches_process);
}

bool match_is_undecided(const struct match *match, const struct process *process)
{
	return test_self_and_ancestors(match, process, lacks_needed_field);
}

bool match_is_imitated(const struct match *match, const struct process *process,
		       const struct system_units *units)
{
	struct job_labels labels;

	if (match->kind != KIND_JOB || !process->cgroup)
		return false;
	job_labels_parse(process->cgroup, &labels);
	for (int kind = 0; kind < JOB_LABEL_KINDS; kind++)
		if (kind != JOB_LABEL_UNIT && matches_glob(match, labels.text[kind]))
			return false;
	return labels.is_user_unit && system_units_contain(units, labels.text[JOB_LABEL_UNIT]);
}
