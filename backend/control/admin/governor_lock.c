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

/* Returns 0 or an errno value, which is EAGAIN if another program has the lock. */
static int lock_and_listen(struct governor_lock *held, bool is_serve)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = !is_serve };
	int cause = -hold_socket_make_folder();

	if (cause)
		return cause;
	lock.l_len = getpid() + 1 - lock.l_start;
	held->lock_fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (held->lock_fd < 0 || fcntl(held->lock_fd, F_OFD_SETLK, &lock))
		return errno;
	int fd = hold_socket_listen_at(address);

	if (fd < 0)
		return -fd;
	held->listener_fd = fd;
	return 0;
}

bool governor_lock_acquire(struct governor_lock *held, bool is_serve, struct error *error)
{
	int cause = lock_and_listen(held, is_serve);

	if (!cause)
		return true;
	governor_lock_release(held);
	if (cause != EAGAIN)
		return error_set(error, STATUS_REFUSED,
				 "cannot listen in " CONTROL_FOLDER
				 ": %s; it must be a writable folder of root's with mode 0700",
				 strerror(cause));
	struct governor_owner owner = governor_lock_find_owner();

	return error_set(error, STATUS_REFUSED,
			 "%s already runs this node's governor; steer it with `gputop-qos "
			 "governor`, or end it first",
			 owner.pid ? owner.title : "another gputop-qos");
}

/* The lock's file stays: two programs could otherwise lock two files of the same name. */
void governor_lock_release(struct governor_lock *held)
{
	if (held->listener_fd >= 0)
		unlink(address.sun_path);
	files_close(&held->listener_fd);
	files_close(&held->lock_fd);
}

int governor_lock_connect(void)
{
	return hold_socket_connect_to(address);
}
