#include "base/memfd_message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

struct memfd_msghdr {
	struct msghdr message;
	struct iovec part;
	int64_t number;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare(struct memfd_msghdr *envelope, int64_t number)
{
	memset(envelope, 0, sizeof(*envelope));
	envelope->number = number;
	envelope->part = (struct iovec){ &envelope->number, sizeof(number) };
	envelope->message = (struct msghdr){
		.msg_iov = &envelope->part,
		.msg_iovlen = 1,
		.msg_control = envelope->control,
		.msg_controllen = sizeof(envelope->control),
	};
}

static int wrap(const char *text)
{
	int fd = memfd_create("parcel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	size_t size = strlen(text);

	if (fd >= 0 && (pwrite(fd, text, size, 0) != (ssize_t)size ||
			fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK)))
		files_close(&fd);
	return fd;
}

bool memfd_message_send(int socket_fd, int64_t number, const char *text)
{
	struct memfd_msghdr envelope;
	int fd = wrap(text);

	if (fd < 0)
		return false;
	prepare(&envelope, number);
	struct cmsghdr *header = (struct cmsghdr *)(void *)envelope.control;

	header->cmsg_len = CMSG_LEN(sizeof(fd));
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	bool is_sent = sendmsg(socket_fd, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;

	files_close(&fd);
	return is_sent;
}

bool memfd_message_receive(int socket_fd, struct memfd_message *parcel)
{
	struct memfd_msghdr envelope;
	struct stat file;
	int fd = -1;

	prepare(&envelope, 0);
	ssize_t size = recvmsg(socket_fd, &envelope.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	if (size < 0)
		return false;
	const struct cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);

	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	if (size != sizeof(envelope.number) || fd < 0 || fstat(fd, &file)) {
		errno = size ? EBADMSG : EPIPE;
		files_close(&fd);
		return false;
	}
	*parcel = (struct memfd_message){ envelope.number, fd, (size_t)file.st_size };
	return true;
}
