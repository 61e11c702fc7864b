#include "control/admin/exclusion_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "hold/protocol/hold_socket.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define FILE_PATH CONTROL_FOLDER "/governor.off"
#define DRAFT_PATH FILE_PATH ".new"
#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"
#define BELOW_ROOT(path) (&(path)[1])
#define HEADING "gputop-qos-off 1"
#define BOOT_PREFIX "boot "
#define BOOT_ID_SIZE 64
#define MAX_BYTES (4 * MIB)

struct off_file_parser {
	struct exclusions *list;
	char boot_id[BOOT_ID_SIZE];
	size_t line_count;
	bool has_heading, is_of_this_boot, is_damaged;
};

static bool read_boot_id(int root_fd, char boot_id[BOOT_ID_SIZE])
{
	if (files_read(root_fd, boot_id, BOOT_ID_SIZE, "%s", BELOW_ROOT(BOOT_ID_PATH)) < 0)
		return false;
	boot_id[strcspn(boot_id, "\n")] = '\0';
	errno = ENODATA;
	return boot_id[0] != '\0';
}

static bool parse_process(char *line, struct exclusions *list)
{
	const char *pid_text = strsep(&line, " "), *start_text = strsep(&line, " ");
	int64_t pid, start_time;

	if (!line || !text_to_int(pid_text, 1, INT32_MAX, &pid) ||
	    !text_to_int(start_text, 1, INT64_MAX, &start_time))
		return false;
	exclusions_add(list, (struct process_id){ (pid_t)pid, start_time }, line);
	return true;
}

static void parse_line(void *context, char *line, size_t length)
{
	struct off_file_parser *reader = context;

	(void)length;
	if (!line) {
		reader->is_damaged = true;
	} else if (++reader->line_count == 1) {
		reader->has_heading = text_equal(line, HEADING);
	} else if (reader->line_count == 2 && reader->has_heading) {
		reader->is_damaged |= !text_after(line, BOOT_PREFIX);
		reader->is_of_this_boot =
			text_equal(text_after(line, BOOT_PREFIX), reader->boot_id);
	} else if (reader->is_of_this_boot && !parse_process(line, reader->list)) {
		reader->is_damaged = true;
	}
}

static enum exclusion_file_result give_up(const char *path, const char *cause, struct error *error)
{
	error_set(error, STATUS_FAILED,
		  "cannot tell which jobs were turned off: %s: %s; run `governor off PID` again "
		  "for each",
		  path, cause);
	return EXCLUSION_FILE_UNUSABLE;
}

static enum exclusion_file_result fail_to_open(const char *path, struct error *error)
{
	if (errno != EMFILE && errno != ENFILE && errno != ENOMEM)
		return give_up(path, strerror(errno), error);
	error_set(error, STATUS_FAILED,
		  "no job is governed until %s can be read: %s; check the limits on open files and "
		  "memory",
		  path, strerror(errno));
	return EXCLUSION_FILE_RETRY;
}

enum exclusion_file_result exclusion_file_read(int root_fd, struct exclusions *list,
					       struct error *error)
{
	struct off_file_parser reader = { .list = list };
	struct lines lines = { .handle = parse_line,
			       .context = &reader,
			       .limit = LIMIT_LINE_BYTES };
	int fd = files_open(root_fd, "%s", BELOW_ROOT(FILE_PATH));

	if (fd < 0)
		return errno == ENOENT ? EXCLUSION_FILE_READ : fail_to_open(FILE_PATH, error);
	if (!read_boot_id(root_fd, reader.boot_id)) {
		files_close(&fd);
		return fail_to_open(BOOT_ID_PATH, error);
	}
	bool is_whole = lines_read(&lines, fd, MAX_BYTES);

	lines_finish(&lines);
	close(fd);
	if (!is_whole || !reader.has_heading || reader.line_count < 2 || reader.is_damaged)
		return give_up(FILE_PATH, "it is damaged, or from a later version", error);
	return EXCLUSION_FILE_READ;
}

static bool write_draft(int root_fd, const char *boot_id, const struct exclusions *list)
{
	int fd = openat(root_fd, BELOW_ROOT(DRAFT_PATH),
			O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	bool done = fd >= 0 && dprintf(fd, HEADING "\n" BOOT_PREFIX "%s\n", boot_id) > 0;

	for_each(entry, list->items, list->count)
		done = done && dprintf(fd, "%d %" PRId64 " %s\n", entry->id.pid,
				       entry->id.start_time, entry->who) > 0;
	files_close(&fd);
	return done;
}

static bool fail_to_write(struct error *error)
{
	return error_set(error, STATUS_FAILED,
			 "cannot write " FILE_PATH ": %s; make room there, and keep it writable",
			 strerror(errno));
}

bool exclusion_file_write(int root_fd, const struct exclusions *list, struct error *error)
{
	char boot_id[BOOT_ID_SIZE];

	if (!list->count)
		return unlinkat(root_fd, BELOW_ROOT(FILE_PATH), 0) == 0 || errno == ENOENT ||
		       fail_to_write(error);
	if (!read_boot_id(root_fd, boot_id))
		return error_set(error, STATUS_FAILED,
				 "cannot read " BOOT_ID_PATH ": %s; let this program see /proc/sys",
				 strerror(errno));
	if (write_draft(root_fd, boot_id, list) &&
	    renameat(root_fd, BELOW_ROOT(DRAFT_PATH), root_fd, BELOW_ROOT(FILE_PATH)) == 0)
		return true;
	fail_to_write(error);
	unlinkat(root_fd, BELOW_ROOT(DRAFT_PATH), 0);
	return false;
}

bool exclusion_file_exists(int root_fd)
{
	return faccessat(root_fd, BELOW_ROOT(FILE_PATH), F_OK, 0) == 0;
}
