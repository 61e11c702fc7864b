#include "base/seqpacket.h"

#include <errno.h>

ssize_t seqpacket_recvmsg(int fd, struct msghdr *message, int flags)
{
	const struct msghdr original = *message;
	ssize_t size = recvmsg(fd, message, flags | MSG_DONTWAIT);

	/*
	 * Linux first looks for a message, and then checks whether the peer has closed. If the peer
	 * sends and closes between those steps, it reports the end while the message is waiting.
	 */
	if (size == 0) {
		/* The first call has set the length of the control buffer to 0. */
		*message = original;
		size = recvmsg(fd, message, flags | MSG_DONTWAIT);
	}
	/* If the peer closed with our messages unread, this error comes once, before its own. */
	if (size < 0 && errno == ECONNRESET)
		size = recvmsg(fd, message, flags | MSG_DONTWAIT);
	return size;
}

ssize_t seqpacket_recv(int fd, void *bytes, size_t size, int flags)
{
	struct iovec part = { bytes, size };

	return seqpacket_recvmsg(fd, &(struct msghdr){ .msg_iov = &part, .msg_iovlen = 1 }, flags);
}
