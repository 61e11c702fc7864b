/* The gate's connections. None of them can keep the loop from its other work. */
#ifndef CONTROL_GATE_CLIENTS_H
#define CONTROL_GATE_CLIENTS_H

#include "control/gate/gate.h"
#include "control/gate/requests.h"

/* Any thread may read these. */
struct client_counts {
	atomic_size_t connected, refused;
	atomic_size_t malformed_lines, ignored_lines;
};

/* All on the loop's thread. The arguments must outlive it. NULL with errno on failure. */
struct gate_clients *clients_new(const struct gate_parts *parts, struct requests *requests,
				 struct client_counts *counts);
void clients_free(struct gate_clients *clients);

/* Takes some of those that wait. Returns false if descriptors or memory have run out. */
bool clients_accept(struct gate_clients *clients, int listener_fd);

/* About once a second: sends away those that have become offline. */
void clients_recheck_roles(struct gate_clients *clients);

#endif
