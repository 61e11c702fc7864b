/*
 * The locked byte range itself names the owner, so the name cannot be out of date. The range starts
 * at 0 for the daemon and at 1 for a console, and ends at the owner's pid. Any two such ranges
 * overlap, so only one can be locked.
 */
#include "control/admin/governor_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "hold/protocol/hold_socket.h"
#include "qos/text.h"

#define LOCK_PATH CONTROL_FOLDER "/governor.lock"

static const struct sockaddr_un address = { AF_UNIX, CONTROL_FOLDER "/governor.sock" };

struct governor_owner governor_lock_find_owner(void)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct governor_owner owner = { 0 };
	int fd = files_open(AT_FDCWD, LOCK_PATH);

	if (fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) {
		owner.pid = (pid_t)(lock.l_start + lock.l_len - 1);
		text_format(owner.title, sizeof(owner.title), "%s (pid %d)",
			    lock.l_start ? "a gputop-qos console" : "gputop-qos serve", owner.pid);
	}
	files_close(&fd);
	return owner;
}

/* An open descriptor keeps its file's inode number from being given to another file. */
static bool is_file_at_path(const char *path, int fd, const struct stat *ours)
{
	struct stat there;

	return fd >= 0 && lstat(path, &there) == 0 && files_are_same(&there, ours);
}

static bool has_lock_file(const struct governor_lock *held)
{
	return is_file_at_path(LOCK_PATH, held->lock_fd, &held->lock_file);
}

static bool has_socket_file(const struct governor_lock *held)
{
	return is_file_at_path(address.sun_path, held->listener_fd, &held->socket_file);
}

bool governor_lock_is_intact(const struct governor_lock *held)
{
	return has_lock_file(held) && has_socket_file(held);
}

/* Returns 0 or an errno value, which is EAGAIN if another program has the lock. */
static int take_lock(struct governor_lock *held, bool is_serve)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = !is_serve };
	struct stat file;
	int fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	lock.l_len = getpid() + 1 - lock.l_start;
	if (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) || fstat(fd, &file)) {
		files_close(&fd);
		return errno;
	}
	files_close(&held->lock_fd);
	held->lock_fd = fd;
	held->lock_file = file;
	return 0;
}

/* Returns 0 or an errno value. */
static int open_listener(struct governor_lock *held)
{
	struct stat file;
	int fd = hold_socket_listen_at(address);

	if (fd < 0)
		return -fd;
	if (lstat(address.sun_path, &file)) {
		files_close(&fd);
		return errno;
	}
	files_close(&held->listener_fd);
	held->listener_fd = fd;
	held->socket_file = file;
	return 0;
}

enum governor_lock_result governor_lock_acquire(struct governor_lock *held, bool is_serve,
						struct error *error)
{
	int cause = -hold_socket_make_folder();

	if (!cause && !has_lock_file(held))
		cause = take_lock(held, is_serve);
	if (!cause && !has_socket_file(held))
		cause = open_listener(held);
	if (!cause)
		return GOVERNOR_LOCK_HELD;
	if (held->listener_fd < 0)
		governor_lock_release(held);
	if (cause != EAGAIN) {
		error_set(error, STATUS_REFUSED,
			  "cannot listen in " CONTROL_FOLDER
			  ": %s; it must be a writable folder of root's with mode 0700",
			  strerror(cause));
		return GOVERNOR_LOCK_FAILED;
	}
	struct governor_owner owner = governor_lock_find_owner();

	error_set(error, STATUS_REFUSED,
		  "%s already runs this node's governor; steer it with `gputop-qos governor`, or "
		  "end it first",
		  owner.pid ? owner.title : "another gputop-qos");
	return GOVERNOR_LOCK_TAKEN;
}

/* The lock's file stays: two programs could otherwise lock two files of the same name. */
void governor_lock_release(struct governor_lock *held)
{
	if (has_socket_file(held))
		unlink(address.sun_path);
	files_close(&held->listener_fd);
	files_close(&held->lock_fd);
}

int governor_lock_connect(void)
{
	return hold_socket_connect_to(address);
}
