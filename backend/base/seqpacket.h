/*
 * Reads from a Unix SOCK_SEQPACKET socket without losing the messages that the peer sent just
 * before it closed its end. A plain recv() can lose them, so our programs read only with these.
 */
#ifndef BASE_SEQPACKET_H
#define BASE_SEQPACKET_H

#include <sys/socket.h>

/*
 * These work like recv() and recvmsg(), but never wait. They return 0 only if the peer has gone
 * and all of its messages were read, and they never fail with ECONNRESET. The peer must not send
 * an empty message, because Linux reports one in the same way as the end.
 */
ssize_t seqpacket_recv(int fd, void *bytes, size_t size, int flags);
ssize_t seqpacket_recvmsg(int fd, struct msghdr *message, int flags);

#endif
