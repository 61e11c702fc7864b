#include "hold/protocol/hold_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/seqpacket.h"

#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)
#define BACKLOG 64
#define STATUS_READ_TRIES 3 /* a read can overlap a write */

/* Returns the path of the socket or of the status file. Both fit in a socket address. */
static struct sockaddr_un address_of(pid_t process, const char *suffix)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), CONTROL_FOLDER "/%d.%s", process,
		 suffix);
	return address;
}

static int close_and_fail(int fd)
{
	files_close(&fd);
	return -errno;
}

static int check_folder(void)
{
	struct stat folder;

	if (lstat(CONTROL_FOLDER, &folder))
		return -errno;
	return files_is_private_folder(&folder, 0) ? 0 : -EPERM;
}

int hold_socket_make_folder(void)
{
	return mkdir(CONTROL_FOLDER, 0700) && errno != EEXIST ? -errno : check_folder();
}

int hold_socket_listen(pid_t process)
{
	return hold_socket_listen_at(address_of(process, "sock"));
}

int hold_socket_listen_at(struct sockaddr_un address)
{
	int fd, error = hold_socket_make_folder();

	if (error)
		return error;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);
	if (fd < 0)
		return -errno;
	unlink(address.sun_path);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, BACKLOG))
		return close_and_fail(fd);
	return fd;
}

int hold_socket_create_status(pid_t process)
{
	struct sockaddr_un address = address_of(process, "status");
	int fd;

	unlink(address.sun_path);
	fd = open(address.sun_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return fd < 0 ? -errno : fd;
}

void hold_socket_write_status(int fd, const struct hold_status *status)
{
	uint8_t bytes[MESSAGE_STATUS_MAX_BYTES];
	size_t size = message_encode_status(status, bytes);

	/* A full disk must not end a hold. An empty file reads as unknown; an old one would lie. */
	if (pwrite(fd, bytes, size, 0) != (ssize_t)size && ftruncate(fd, 0))
		return;
}

void hold_socket_remove(pid_t process)
{
	struct sockaddr_un socket = address_of(process, "sock");
	struct sockaddr_un status = address_of(process, "status");

	unlink(socket.sun_path);
	unlink(status.sun_path);
}

bool hold_socket_exists(pid_t process)
{
	struct sockaddr_un address = address_of(process, "sock");

	return access(address.sun_path, F_OK) == 0;
}

bool hold_socket_is_stale(pid_t process)
{
	int fd = hold_socket_connect(process);
	bool is_stale = fd == -ECONNREFUSED;

	files_close(&fd);
	return is_stale;
}

int hold_socket_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCKET_FLAGS);

	return fd < 0 ? -errno : fd;
}

int hold_socket_connect(pid_t process)
{
	return hold_socket_connect_to(address_of(process, "sock"));
}

int hold_socket_connect_to(struct sockaddr_un address)
{
	int fd, error = check_folder();

	if (error)
		return error;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);
	if (fd < 0)
		return -errno;
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return close_and_fail(fd);
	return fd;
}

pid_t hold_socket_peer(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return -errno;
	return peer.uid || peer.pid <= 0 ? -EPERM : peer.pid;
}

bool hold_socket_read_status(pid_t process, struct hold_status *status)
{
	struct sockaddr_un address = address_of(process, "status");
	uint8_t bytes[MESSAGE_STATUS_MAX_BYTES];
	bool whole = false;
	int fd;

	if (check_folder())
		return false;
	fd = open(address.sun_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	for (int i = 0; i < STATUS_READ_TRIES && !whole; i++) {
		ssize_t size = pread(fd, bytes, sizeof(bytes), 0);

		whole = size > 0 && message_decode_status(bytes, (size_t)size, status);
	}
	close(fd);
	return whole;
}

int hold_socket_send(int fd, const struct message *message)
{
	uint8_t bytes[MESSAGE_MAX_BYTES];
	size_t size = message_encode(message, bytes);

	return send(fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int hold_socket_receive(int fd, struct message *message)
{
	uint8_t bytes[MESSAGE_MAX_BYTES];
	ssize_t size = seqpacket_recv(fd, bytes, sizeof(bytes), 0);

	if (size <= 0)
		return size < 0 && errno == EAGAIN ? -EAGAIN : -EPIPE;
	return message_decode(bytes, (size_t)size, message) ? 0 : -EBADMSG;
}
