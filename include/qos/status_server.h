/*
 * The status socket, on which `serve` sends its snapshots to root and to the members of
 * --status-group. The code is in backend/export/status/.
 *
 * Data flows one way: the server never reads from a connection, so a reader cannot act. A reader
 * gets the newest snapshot and then each later one, as lines of JSON without command lines. It also
 * gets an empty line each second, for as long as the newest snapshot is not stale.
 *
 * A thread of its own formats and sends, and no socket blocks. A reader that is slow misses
 * snapshots, and one that takes nothing for 10 s is dropped.
 */
#ifndef QOS_STATUS_SERVER_H
#define QOS_STATUS_SERVER_H

#include "qos/snapshot.h"

/* The socket is not beside the gate's, because containers mount that folder. */
#define STATUS_SOCKET_PATH "/run/gputop-qos-status/status.sock"

#define STATUS_SERVER_MAX_READERS 64
#define STATUS_SERVER_MAX_READERS_OF_USER 8

/*
 * Fails only if there is no such @group, which may be NULL. The caller must have the governor's
 * lock, because any socket at @path is replaced. @path must outlive the server.
 */
struct status_server *status_server_open(const char *path, const char *group, struct error *error);
/* Removes the socket. It accepts NULL. */
void status_server_close(struct status_server *server);

/* Hands @snapshot to the thread, and returns at once. It is not offered after @stale_ns. */
void status_server_publish(struct status_server *server, const struct snapshot *snapshot,
			   int64_t stale_ns);

/*
 * Returns false, once for each cause, if the socket cannot be made. The thread tries again each
 * second, as it does if the socket's file is removed.
 */
bool status_server_check(struct status_server *server, struct error *error);

#endif
