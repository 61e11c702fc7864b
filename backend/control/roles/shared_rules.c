#include "control/roles/shared_rules.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/lines.h"
#include "control/roles/announcements.h"
#include "control/roles/role_folder.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define SUFFIX "roles"
#define MAX_BYTES (4 * MIB)
/* The checksum is 32-bit FNV-1a over the file's text. A missing file counts as an empty one. */
#define EMPTY_CHECKSUM HASH32_START
/* A file can be replaced between our look at its announcement and our reading of it. */
#define READ_ATTEMPTS 6
/* A program that has just announced its rules needs a moment to write them. The pause doubles. */
#define FIRST_PAUSE_MS 10

/* One published file, while it is being read. */
struct rules_file {
	struct rules *rules; /* NULL if only the checksum is wanted */
	pid_t publisher;
	uint32_t checksum;
	bool is_malformed;
	struct error problem; /* why a line was refused, if that is known */
};

static uint32_t add_to_checksum(uint32_t checksum, const char *text)
{
	for (; *text; text++)
		checksum = hash32_add(checksum, (unsigned char)*text);
	return checksum;
}

static void parse_rule_line(void *context, char *line, size_t length)
{
	struct rules_file *file = context;
	struct rule rule = { .publisher = file->publisher };

	(void)length;
	file->checksum = add_to_checksum(add_to_checksum(file->checksum, line ?: ""), "\n");
	if (!file->rules)
		return;
	if (line && rule_parse(line, &rule, &file->problem))
		rules_add(file->rules, rule);
	else
		file->is_malformed = true;
}

static bool read_file(int folder_fd, const char *name, struct rules_file *file)
{
	struct lines lines = { .handle = parse_rule_line,
			       .context = file,
			       .limit = LIMIT_LINE_BYTES };
	int fd = files_open(folder_fd, "%s", name);

	file->checksum = EMPTY_CHECKSUM;
	if (fd < 0)
		return errno == ENOENT;
	bool is_whole = lines_read(&lines, fd, MAX_BYTES);

	lines_finish(&lines);
	close(fd);
	return is_whole && !file->is_malformed;
}

/* Returns the text of the file, which the caller frees. */
static char *format_rules(const struct rules *rules)
{
	char *text = NULL;
	size_t size;
	FILE *stream = memory_require(open_memstream(&text, &size));

	for_each(rule, rules->items, rules->count)
		fprintf(stream, "%s %s\n", rule_precedence_word(rule->precedence),
			match_text(rule->match));
	return memory_require(fclose(stream) ? NULL : text);
}

static bool update_file(int root_fd, struct process_id self, const char *text, struct error *error)
{
	char name[ROLE_FILE_NAME_SIZE];
	struct rules_file present = { 0 };
	int folder_fd = role_folder_open(root_fd, true);

	role_folder_format_name(self, SUFFIX, name);
	bool is_done =
		folder_fd >= 0 && ((read_file(folder_fd, name, &present) &&
				    present.checksum == add_to_checksum(EMPTY_CHECKSUM, text)) ||
				   role_folder_replace_file(folder_fd, self, name, text));

	files_close(&folder_fd);
	return is_done || role_folder_set_error(error, "publish");
}

bool shared_rules_publish(int root_fd, int announce_fd, struct process_id self,
			  const struct rules *rules, struct error *error)
{
	char *text = format_rules(rules);
	uint32_t checksum = add_to_checksum(EMPTY_CHECKSUM, text);
	bool is_announced = announce_fd < 0 || announcements_add(announce_fd, checksum) ||
			    error_set(error, STATUS_REFUSED,
				      "cannot lock /proc/self/ns/pid to announce our roles: %s; "
				      "allow this program to take file locks",
				      strerror(errno));
	bool is_written = update_file(root_fd, self, text, error);

	if (announce_fd >= 0)
		announcements_keep_only(announce_fd, checksum);
	free(text);
	return is_announced && is_written;
}

void shared_rules_withdraw(int root_fd, int announce_fd, struct process_id self)
{
	char name[ROLE_FILE_NAME_SIZE];
	int folder_fd = role_folder_open(root_fd, false);

	if (announce_fd >= 0)
		announcements_withdraw(announce_fd);
	if (folder_fd >= 0)
		unlinkat(folder_fd, role_folder_format_name(self, SUFFIX, name), 0);
	files_close(&folder_fd);
}

/* The fix for a refused MATCH is left out, since it is the other program that must change. */
static bool set_file_error(const struct rules_file *file, struct error *error)
{
	const char *cause = file->problem.text[0] ? file->problem.text : "its file is unreadable";

	return error_set(
		error, STATUS_REFUSED,
		"cannot read the roles of gputop-qos process %d: %.*s; quit it, or use the "
		"same version",
		file->publisher, (int)strcspn(cause, ";"), cause);
}

/* Reads every file, and lists the checksums of what they really hold in @published. */
static bool read_folder(int root_fd, struct process_id self, struct rules *rules,
			struct announcements *published, struct error *error)
{
	int folder_fd = role_folder_open(root_fd, false);
	bool is_whole = true;

	if (folder_fd < 0)
		return errno == ENOENT || role_folder_set_error(error, "read");
	DIR *folder = memory_require(fdopendir(folder_fd));

	for (struct dirent *entry; (entry = readdir(folder));) {
		struct process_id writer;

		if (!role_folder_parse_name(entry->d_name, SUFFIX, &writer) ||
		    process_id_equal(writer, self))
			continue;
		if (role_folder_owner_has_exited(root_fd, writer)) {
			unlinkat(folder_fd, entry->d_name, 0);
			continue;
		}
		struct rules_file file = { .rules = rules, .publisher = writer.pid };

		if (!read_file(folder_fd, entry->d_name, &file))
			is_whole = set_file_error(&file, error);
		*ARRAY_PUSH(published->items, published->count) =
			(struct announcement){ writer.pid, file.checksum };
	}
	closedir(folder);
	return is_whole;
}

static bool is_file_as_announced(pid_t publisher, const struct announcements *announced,
				 const struct announcements *published)
{
	uint32_t checksum = EMPTY_CHECKSUM;

	for_each(file, published->items, published->count)
		if (file->publisher == publisher)
			checksum = file->checksum;
	for_each(one, announced->items, announced->count)
		if (one->publisher == publisher && one->checksum == checksum)
			return true;
	return false;
}

static bool read_and_verify(int root_fd, int announce_fd, struct process_id self,
			    struct rules *rules, struct error *error)
{
	struct announcements announced = { 0 }, published = { 0 };
	bool is_whole = announce_fd < 0 || announcements_list(root_fd, announce_fd, &announced) ||
			error_set(error, STATUS_REFUSED,
				  "cannot tell which programs have roles: %s; check that "
				  "/proc/locks can be read",
				  strerror(errno));

	is_whole &= read_folder(root_fd, self, rules, &published, error);
	for_each(one, announced.items, announced.count)
		if (is_whole && !is_file_as_announced(one->publisher, &announced, &published))
			is_whole = error_set(error, STATUS_REFUSED,
					     "cannot tell what is online: the roles of gputop-qos "
					     "process %d are "
					     "missing from " CONTROL_FOLDER
					     " or incomplete; make room in /run "
					     "and try again, or restart that process",
					     one->publisher);
	free(announced.items);
	free(published.items);
	return is_whole;
}

bool shared_rules_read_all(int root_fd, int announce_fd, struct process_id self,
			   struct rules *rules, struct error *error)
{
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		if (attempt)
			poll(NULL, 0, FIRST_PAUSE_MS << (attempt - 1));
		rules_clear(rules);
		if (read_and_verify(root_fd, announce_fd, self, rules, error))
			return true;
	}
	return false;
}
