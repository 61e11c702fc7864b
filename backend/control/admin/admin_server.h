/*
 * The server's end of the admin socket, on which root can ask for the governor's status, turn it on
 * or off, and have `serve` reload. It listens while this program has the governor lock.
 * admin_client.h gives the protocol.
 *
 * It runs on the control thread. Its sockets never block, and it replies from what is in memory.
 */
#ifndef CONTROL_ADMIN_ADMIN_SERVER_H
#define CONTROL_ADMIN_ADMIN_SERVER_H

#include "control/admin/admin_upkeep.h"
#include "control/admin/governor_lock.h"
#include "control/governor/governor.h"

#define ADMIN_MAX_CONNECTIONS 32

/* Takes over the connection @reply_fd, on which it later replies. It must not block. */
typedef void admin_reload_fn(void *context, int reply_fd, const char *who);

struct admin_connection {
	struct admin_server *server;
	int fd; /* -1 for a free slot */
	/* This reply, unless it is NULL, waits until that version of the exclusions is saved. */
	char *held_reply;
	uint64_t awaited_version;
};

struct admin_server {
	struct loop *loop;
	struct governor *governor;
	const struct snapshot
		*snapshot; /* a reference to the newest one, or NULL; admin.c sets it */
	struct governor_lock node_lock;
	bool is_serve;
	admin_reload_fn *reload_listener; /* NULL in a console */
	void *reload_context;
	struct admin_upkeep upkeep;
	struct admin_connection connections[ADMIN_MAX_CONNECTIONS];
	size_t next_evicted; /* counts up, to choose which connection makes way for a new one */
};

/* Sets up a server that does not listen yet. */
void admin_server_init(struct admin_server *server, struct loop *loop, struct governor *governor,
		       const struct audit *audit);
/* Closes the server and all its connections. */
void admin_server_finish(struct admin_server *server);

/* Acquires the governor lock, unless it has it already, and listens. */
bool admin_server_open(struct admin_server *server, bool is_serve, struct error *error);
/* Releases the lock and stops listening. Clients that are connected still get their replies. */
void admin_server_close(struct admin_server *server);

/* A client that has hung up has told its user of a failure, so its request must not take effect. */
bool admin_server_client_has_given_up(int fd);

/* The upkeep calls the next two. This one makes the lock or the socket again. */
enum governor_lock_result admin_server_relock(struct admin_server *server, struct error *error);
/* Sends the replies that waited for @version or an earlier one. @failure is NULL if it is saved. */
void admin_server_send_held_replies(struct admin_server *server, uint64_t version,
				    const struct error *failure);

#endif
