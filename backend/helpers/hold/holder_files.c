#include "helpers/hold/holder_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "hold/protocol/hold_socket.h"

/* The lock file's state is kept in its mode, because a full disk would refuse any content. */
#define PLAIN_MODE 0600
#define TAKEN_OVER_MODE 0400

struct lock_path {
	char text[128];
};

/* With the start time in its name, a leftover file never speaks for a later owner of the pid. */
static struct lock_path lock_path_of(struct process_id process)
{
	struct lock_path path;

	snprintf(path.text, sizeof(path.text), CONTROL_FOLDER "/%d.%" PRId64 ".lock", process.pid,
		 process.start_time);
	return path;
}

static bool is_linked(int fd)
{
	struct stat file;

	return fstat(fd, &file) == 0 && file.st_nlink > 0;
}

enum lock_state holder_files_lock_state(struct process_id process)
{
	struct lock_path path = lock_path_of(process);
	struct stat file;

	if (lstat(path.text, &file))
		return LOCK_ABSENT;
	return (file.st_mode & 0777) == TAKEN_OVER_MODE ? LOCK_TAKEN_OVER : LOCK_PRESENT;
}

struct hold_outcome holder_files_lock(struct holder_files *files, struct process_id process)
{
	struct lock_path path = lock_path_of(process);
	int error = hold_socket_make_folder();

	*files =
		(struct holder_files){ process, .lock_fd = -1, .listener_fd = -1, .status_fd = -1 };
	if (error)
		return hold_outcome(HOLD_NO_SOCKET, -error);
	files->lock_fd = open(path.text, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, PLAIN_MODE);
	if (files->lock_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, errno);
	/* A holder that was just leaving may have removed the file that we have opened. */
	if (flock(files->lock_fd, LOCK_EX | LOCK_NB) == 0 && is_linked(files->lock_fd))
		return hold_outcome(HOLD_OK, 0);
	files_close(&files->lock_fd);
	return hold_outcome(HOLD_HAS_HOLDER, 0);
}

static struct hold_outcome create_socket_and_status(struct holder_files *files)
{
	files_close(&files->listener_fd);
	files_close(&files->status_fd);
	files->listener_fd = hold_socket_listen(files->process.pid);
	if (files->listener_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -files->listener_fd);
	files->status_fd = hold_socket_create_status(files->process.pid);
	if (files->status_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -files->status_fd);
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome holder_files_create(struct holder_files *files, struct process_id process)
{
	enum lock_state inherited = holder_files_lock_state(process);
	struct hold_outcome outcome = holder_files_lock(files, process);

	files->inherited = inherited;
	if (!outcome.cause)
		outcome = create_socket_and_status(files);
	if (outcome.cause)
		holder_files_remove(files, inherited);
	return outcome;
}

void holder_files_restore(struct holder_files *files)
{
	struct holder_files fresh;

	if (!is_linked(files->lock_fd)) {
		if (holder_files_lock(&fresh, files->process).cause)
			return;
		files_close(&files->lock_fd);
		files->lock_fd = fresh.lock_fd;
	}
	if (!is_linked(files->status_fd) || !hold_socket_exists(files->process.pid))
		create_socket_and_status(files);
}

void holder_files_remove(struct holder_files *files, enum lock_state state)
{
	struct lock_path path = lock_path_of(files->process);

	/*
	 * If our lock file is gone, the files of these names are another holder's. A repair's job
	 * may have exited, and then they can belong to the holder of the pid's next owner.
	 */
	if (is_linked(files->lock_fd)) {
		if (files->listener_fd >= 0 || files->status_fd >= 0 ||
		    hold_socket_is_stale(files->process.pid))
			hold_socket_remove(files->process.pid);
		if (state == LOCK_ABSENT)
			unlink(path.text);
		else if (state == LOCK_TAKEN_OVER)
			fchmod(files->lock_fd, TAKEN_OVER_MODE);
	}
	files_close(&files->listener_fd);
	files_close(&files->status_fd);
	files_close(&files->lock_fd);
}
