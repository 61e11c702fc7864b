/*
 * The locked range names the owner, so that the two cannot disagree: it starts at 0 for serve and
 * at 1 for a console, and ends at the pid. Any two such ranges overlap.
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

#define LOCK_PATH CHANNEL_FOLDER "/governor.lock"

static const struct sockaddr_un address = { AF_UNIX, CHANNEL_FOLDER "/governor.sock" };

struct seat_owner seat_find_owner(void)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct seat_owner owner = { 0 };
	int fd = files_open(AT_FDCWD, LOCK_PATH);

	if (fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) {
		owner.pid = (pid_t)(lock.l_start + lock.l_len - 1);
		text_format(owner.title, sizeof(owner.title), "%s (pid %d)",
			    lock.l_start ? "a gputop-qos console" : "gputop-qos serve", owner.pid);
	}
	files_close(&fd);
	return owner;
}

static int take(struct seat *seat, bool is_serve)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = !is_serve };
	int cause = -channel_make_folder();

	if (cause)
		return cause;
	lock.l_len = getpid() + 1 - lock.l_start;
	seat->lock_fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (seat->lock_fd < 0 || fcntl(seat->lock_fd, F_OFD_SETLK, &lock))
		return errno;
	int fd = channel_listen_at(address);

	if (fd < 0)
		return -fd;
	seat->listener_fd = fd;
	return 0;
}

bool seat_take(struct seat *seat, bool is_serve, struct error *error)
{
	int cause = take(seat, is_serve);

	if (!cause)
		return true;
	seat_leave(seat);
	if (cause != EAGAIN)
		return error_set(error, STATUS_REFUSED,
				 "cannot listen in " CHANNEL_FOLDER
				 ": %s; it must be a writable folder of root's with mode 0700",
				 strerror(cause));
	struct seat_owner owner = seat_find_owner();

	return error_set(error, STATUS_REFUSED,
			 "%s already runs this node's governor; steer it with `gputop-qos "
			 "governor`, or end it first",
			 owner.pid ? owner.title : "another gputop-qos");
}

/* The lock's file stays: two programs could otherwise lock two files of the same name. */
void seat_leave(struct seat *seat)
{
	if (seat->listener_fd >= 0)
		unlink(address.sun_path);
	files_close(&seat->listener_fd);
	files_close(&seat->lock_fd);
}

int seat_connect(void)
{
	return channel_connect_to(address);
}
