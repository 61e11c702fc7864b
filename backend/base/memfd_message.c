#include "base/memfd_message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/seqpacket.h"

/* The argument of sendmsg() or recvmsg(), with the buffers that it points to. */
struct memfd_msghdr {
	struct msghdr message;
	struct iovec part;
	int64_t number;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void init_msghdr(struct memfd_msghdr *packet, int64_t number)
{
	memset(packet, 0, sizeof(*packet));
	packet->number = number;
	packet->part = (struct iovec){ &packet->number, sizeof(number) };
	packet->message = (struct msghdr){
		.msg_iov = &packet->part,
		.msg_iovlen = 1,
		.msg_control = packet->control,
		.msg_controllen = sizeof(packet->control),
	};
}

static int create_sealed_file(const char *text)
{
	int fd = memfd_create("memfd-message", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	size_t size = strlen(text);

	if (fd >= 0 && (pwrite(fd, text, size, 0) != (ssize_t)size ||
			fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK)))
		files_close(&fd);
	return fd;
}

bool memfd_message_send(int socket_fd, int64_t number, const char *text)
{
	struct memfd_msghdr packet;
	int fd = create_sealed_file(text);

	if (fd < 0)
		return false;
	init_msghdr(&packet, number);
	struct cmsghdr *header = (struct cmsghdr *)(void *)packet.control;

	header->cmsg_len = CMSG_LEN(sizeof(fd));
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	bool is_sent = sendmsg(socket_fd, &packet.message, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;

	files_close(&fd);
	return is_sent;
}

bool memfd_message_receive(int socket_fd, struct memfd_message *received)
{
	struct memfd_msghdr packet;
	struct stat file;
	int fd = -1;

	init_msghdr(&packet, 0);
	ssize_t size = seqpacket_recvmsg(socket_fd, &packet.message, MSG_CMSG_CLOEXEC);

	if (size < 0)
		return false;
	const struct cmsghdr *header = CMSG_FIRSTHDR(&packet.message);

	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	if (size != sizeof(packet.number) || fd < 0 || fstat(fd, &file)) {
		errno = size ? EBADMSG : EPIPE;
		files_close(&fd);
		return false;
	}
	*received = (struct memfd_message){ packet.number, fd, (size_t)file.st_size };
	return true;
}
