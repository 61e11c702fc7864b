#include "control/roles/shared_rules.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "base/procfs.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NAME_SIZE 64
#define MAX_BYTES (4 * MIB)

static const char *const precedence_words[PRECEDENCE_COUNT] = { "inferred", "offline", "cleared",
								"online" };

/* One published file, while it is being read. */
struct rules_file {
	struct rules *rules;
	pid_t publisher;
	bool is_malformed;
};

/* Refuses, with EPERM, a folder that someone else could write to. */
static int open_folder(int root_fd, bool create)
{
	const char *path = &CONTROL_FOLDER[1];
	struct stat folder;

	if (create && mkdirat(root_fd, path, 0700) && errno != EEXIST)
		return -1;
	int fd = openat(root_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 &&
	    (fstat(fd, &folder) || folder.st_uid != geteuid() || (folder.st_mode & 077))) {
		files_close(&fd);
		errno = EPERM;
	}
	return fd;
}

static bool set_folder_error(struct error *error, const char *verb)
{
	return error_set(error, STATUS_REFUSED,
			 "cannot %s roles in " CONTROL_FOLDER
			 ": %s; it must be a writable folder of root's with mode 0700",
			 verb, strerror(errno));
}

static char *format_file_name(struct process_id writer, const char *suffix, char name[NAME_SIZE])
{
	return text_format(name, NAME_SIZE, "%d-%" PRId64 ".%s", writer.pid, writer.start_time,
			   suffix);
}

bool shared_rules_publish(int root_fd, struct process_id self, const struct rules *rules,
			  struct error *error)
{
	char draft[NAME_SIZE], name[NAME_SIZE];
	int folder_fd = open_folder(root_fd, true);

	if (folder_fd < 0)
		return set_folder_error(error, "publish");
	int fd = openat(folder_fd, format_file_name(self, "draft", draft),
			O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	bool done = fd >= 0;

	for_each(rule, rules->items, rules->count)
		done = done && dprintf(fd, "%s %s\n", precedence_words[rule->precedence],
				       match_text(rule->match)) > 0;
	done = done &&
	       renameat(folder_fd, draft, folder_fd, format_file_name(self, "roles", name)) == 0;
	if (!done) {
		set_folder_error(error, "publish");
		unlinkat(folder_fd, draft, 0);
	}
	files_close(&fd);
	close(folder_fd);
	return done;
}

void shared_rules_withdraw(int root_fd, struct process_id self)
{
	char name[NAME_SIZE];
	int folder_fd = open_folder(root_fd, false);

	if (folder_fd >= 0)
		unlinkat(folder_fd, format_file_name(self, "roles", name), 0);
	files_close(&folder_fd);
}

static void parse_rule_line(void *context, char *line, size_t length)
{
	struct rules_file *file = context;
	struct rule rule = { .publisher = file->publisher };
	const char *word = strsep(&line, " ");
	struct error ignored;

	(void)length;
	while (rule.precedence < PRECEDENCE_COUNT &&
	       !text_equal(word, precedence_words[rule.precedence]))
		rule.precedence++;
	if (line && rule.precedence < PRECEDENCE_COUNT)
		rule.match = match_parse(line, -1, &ignored);
	if (rule.match)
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

	if (fd < 0)
		return errno == ENOENT;
	bool is_whole = lines_read(&lines, fd, MAX_BYTES);

	lines_finish(&lines);
	close(fd);
	return is_whole && !file->is_malformed;
}

static bool parse_file_name(const char *name, struct process_id *writer)
{
	char expected[NAME_SIZE], *end;

	writer->pid = (pid_t)strtol(name, &end, 10);
	writer->start_time = *end == '-' ? strtoll(end + 1, NULL, 10) : 0;
	return text_equal(name, format_file_name(*writer, "roles", expected));
}

/* In doubt, as when descriptors have run out, the writer counts as alive, so its rules protect. */
static bool has_exited(int root_fd, struct process_id writer)
{
	struct procfs_stat stat;

	errno = 0;
	if (!procfs_read_stat(root_fd, writer.pid, &stat))
		return errno == ENOENT || errno == ESRCH;
	return !process_id_equal(stat.id, writer) || stat.state == 'Z';
}

bool shared_rules_read_all(int root_fd, struct process_id self, struct rules *rules,
			   struct error *error)
{
	int folder_fd = open_folder(root_fd, false);
	bool is_whole = true;

	if (folder_fd < 0)
		return errno == ENOENT || set_folder_error(error, "read");
	DIR *folder = memory_require(fdopendir(folder_fd));

	for (struct dirent *entry; (entry = readdir(folder));) {
		struct process_id writer;

		if (!parse_file_name(entry->d_name, &writer) || process_id_equal(writer, self))
			continue;
		if (has_exited(root_fd, writer))
			unlinkat(folder_fd, entry->d_name, 0);
		else if (!read_file(
				 folder_fd, entry->d_name,
				 &(struct rules_file){ .rules = rules, .publisher = writer.pid }))
			is_whole = error_set(error, STATUS_REFUSED,
					     "cannot read the roles of gputop-qos process %d; quit "
					     "it, or use the same version",
					     writer.pid);
	}
	closedir(folder);
	return is_whole;
}
