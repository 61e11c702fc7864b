/* Answers requests while this program has the seat. It belongs to the control loop's thread. */
#ifndef CONTROL_ADMIN_ADMIN_SERVER_H
#define CONTROL_ADMIN_ADMIN_SERVER_H

#include "control/admin/governor_lock.h"
#include "control/governor/governor.h"

#define ADMIN_MAX_CONNECTIONS 32

struct admin_connection {
	struct admin_server *server;
	int fd; /* -1 for a free place */
};

struct admin_server {
	struct loop *loop;
	struct governor *governor;
	const struct snapshot *snapshot; /* the newest, or NULL */
	struct governor_lock node_lock;
	struct admin_connection callers[ADMIN_MAX_CONNECTIONS];
	size_t next_evicted;
};

void admin_server_init(struct admin_server *server, struct loop *loop, struct governor *governor);
void admin_server_finish(struct admin_server *server);

/* Takes the seat, unless it has it. */
bool admin_server_open(struct admin_server *server, bool is_serve, struct error *error);
/* Leaves the seat. Those who are connected still get their answers. */
void admin_server_close(struct admin_server *server);

#endif
