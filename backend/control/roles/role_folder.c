#include "control/roles/role_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "hold/protocol/hold_socket.h"
#include "qos/text.h"

int role_folder_open(int root_fd, bool create)
{
	const char *path = &CONTROL_FOLDER[1];
	struct stat folder;

	if (create && mkdirat(root_fd, path, 0700) && errno != EEXIST)
		return -1;
	int fd = openat(root_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 && (fstat(fd, &folder) || !files_is_private_folder(&folder, geteuid()))) {
		files_close(&fd);
		errno = EPERM;
	}
	return fd;
}

bool role_folder_set_error(struct error *error, const char *verb)
{
	return error_set(error, STATUS_REFUSED, "cannot %s roles in " CONTROL_FOLDER ": %s; %s",
			 verb, strerror(errno),
			 errno == ENOSPC ? "make room in /run"
					 : "it must be a writable folder of root's with mode 0700");
}

char *role_folder_format_name(struct process_id owner, const char *suffix,
			      char name[ROLE_FILE_NAME_SIZE])
{
	return text_format(name, ROLE_FILE_NAME_SIZE, "%d-%" PRId64 ".%s", owner.pid,
			   owner.start_time, suffix);
}

bool role_folder_parse_name(const char *name, const char *suffix, struct process_id *owner)
{
	char expected[ROLE_FILE_NAME_SIZE], *end;

	owner->pid = (pid_t)strtol(name, &end, 10);
	owner->start_time = *end == '-' ? strtoll(end + 1, NULL, 10) : 0;
	return text_equal(name, role_folder_format_name(*owner, suffix, expected));
}

bool role_folder_replace_file(int folder_fd, struct process_id writer, const char *name,
			      const char *text)
{
	char draft[ROLE_FILE_NAME_SIZE];
	int fd = openat(folder_fd, role_folder_format_name(writer, "draft", draft),
			O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	bool is_done = fd >= 0 && dprintf(fd, "%s", text) == (int)strlen(text) &&
		       renameat(folder_fd, draft, folder_fd, name) == 0;
	int cause = errno;

	if (!is_done)
		unlinkat(folder_fd, draft, 0);
	files_close(&fd);
	errno = cause;
	return is_done;
}

bool role_folder_owner_has_exited(int root_fd, struct process_id owner)
{
	struct procfs_stat stat;
	uint64_t threads;

	errno = 0;
	if (!procfs_read_stat(root_fd, owner.pid, &stat))
		return errno == ENOENT || errno == ESRCH;
	if (!process_id_equal(stat.id, owner))
		return true;
	/* A process whose main thread has exited shows as a zombie while its other threads work. */
	return stat.state == 'Z' &&
	       !(procfs_read_status(root_fd, owner.pid, "Threads", 10, &threads) && threads > 1);
}
