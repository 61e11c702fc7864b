#include "control/roles/announcements.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "base/procfs.h"
#include "qos/memory.h"
#include "qos/text.h"

/* An offset is the pid, the checksum and a zero bit, which keeps two locks from merging. */
#define PID_SHIFT 33
#define OFFSET_END ((int64_t)1 << 62)
/* Any user can take locks on the file, so the search for them one by one has a limit. */
#define MAX_QUERIES 256

struct search {
	int root_fd, fd;
	struct announcements *found;
	char file_id[64]; /* the locked file, as /proc/locks names it */
};

static int64_t offset_of(pid_t pid, uint32_t checksum)
{
	return (int64_t)pid << PID_SHIFT | (int64_t)checksum << 1;
}

static bool set_lock(int fd, short type, int64_t start, int64_t length)
{
	struct flock lock = { .l_type = type, .l_start = start, .l_len = length };

	return fcntl(fd, F_SETLK, &lock) == 0;
}

int announcements_open(int root_fd)
{
	return files_open(root_fd, "proc/self/ns/pid");
}

bool announcements_add(int fd, uint32_t checksum)
{
	return set_lock(fd, F_RDLCK, offset_of(getpid(), checksum), 1);
}

void announcements_keep_only(int fd, uint32_t checksum)
{
	int64_t offset = offset_of(getpid(), checksum);

	set_lock(fd, F_UNLCK, 0, offset);
	set_lock(fd, F_UNLCK, offset + 1, 0);
}

void announcements_withdraw(int fd)
{
	set_lock(fd, F_UNLCK, 0, 0);
}

/* A lock survives exec, so a user could carry one into a setuid program such as sudo. */
static bool is_of_our_user(int root_fd, pid_t pid)
{
	struct stat program;
	char path[32];
	uint64_t uid;

	text_format(path, sizeof(path), "proc/%d/exe", pid);
	if (fstatat(root_fd, path, &program, 0) == 0 && program.st_mode & S_ISUID)
		return false;
	/* In doubt the lock counts. One whose owner has just exited is gone at the next look. */
	return !procfs_read_status(root_fd, pid, "Uid", 10, &uid) || uid == geteuid();
}

static bool add_if_announcement(struct search *search, pid_t pid, int64_t start, int64_t length)
{
	if (length != 1 || pid <= 0 || start >> PID_SHIFT != pid || pid == getpid() ||
	    !is_of_our_user(search->root_fd, pid))
		return false;
	*ARRAY_PUSH(search->found->items, search->found->count) =
		(struct announcement){ pid, (uint32_t)(start >> 1) };
	return true;
}

/*
 * The kernel reports any one lock in a range, so both sides of each are searched in turn. It
 * returns false at a stranger's lock, which could hide an announcement.
 */
static bool query_locks(struct search *search)
{
	struct range {
		int64_t start, end;
	} ranges[MAX_QUERIES + 1] = { { 0, OFFSET_END } };
	size_t count = 1;

	for (int query = 0; count && query < MAX_QUERIES; query++) {
		struct range range = ranges[--count];
		struct flock lock = { .l_type = F_WRLCK,
				      .l_start = range.start,
				      .l_len = range.end - range.start };

		if (!lock.l_len)
			continue;
		if (fcntl(search->fd, F_GETLK, &lock))
			return false;
		if (lock.l_type == F_UNLCK)
			continue;
		if (!add_if_announcement(search, lock.l_pid, lock.l_start, lock.l_len))
			return false;
		ranges[count++] = (struct range){ range.start, lock.l_start };
		ranges[count++] = (struct range){ lock.l_start + 1, range.end };
	}
	return !count;
}

/* A line is like "1: POSIX  ADVISORY  READ 812 00:04:4026531836 FIRST LAST". */
static void parse_lock_line(void *context, char *line, size_t length)
{
	struct search *search = context;
	char *words[8] = { 0 }, *rest = NULL;
	int64_t pid, offset;

	(void)length;
	for (size_t i = 0; line && i < ARRAY_SIZE(words); i++)
		words[i] = strtok_r(i ? NULL : line, " ", &rest);
	if (text_equal(words[1], "POSIX") && text_equal(words[5], search->file_id) &&
	    text_equal(words[6], words[7]) && text_to_int(words[4], 1, INT32_MAX, &pid) &&
	    text_to_int(words[6], 0, OFFSET_END, &offset))
		add_if_announcement(search, (pid_t)pid, offset, 1);
}

/* /proc/locks hides no lock, but reading it briefly stalls all locking on the node. */
static bool read_all_locks(struct search *search)
{
	struct lines lines = { .handle = parse_lock_line,
			       .context = search,
			       .limit = LIMIT_LINE_BYTES };
	struct stat file;

	if (fstat(search->fd, &file))
		return false;
	text_format(search->file_id, sizeof(search->file_id), "%02x:%02x:%" PRIu64,
		    major(file.st_dev), minor(file.st_dev), (uint64_t)file.st_ino);
	int fd = files_open(search->root_fd, "proc/locks");
	bool is_read = fd >= 0 && lines_read(&lines, fd, SIZE_MAX);

	lines_finish(&lines);
	files_close(&fd);
	return is_read;
}

bool announcements_list(int root_fd, int fd, struct announcements *found)
{
	struct search search = { .root_fd = root_fd, .fd = fd, .found = found };

	return query_locks(&search) || read_all_locks(&search);
}
