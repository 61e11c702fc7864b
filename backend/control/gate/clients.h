/*
 * The gate's connections. This file accepts them, has each peer's role checked, reads their lines
 * and passes each step of a request to requests.h. It runs on the control thread, and does a
 * bounded amount of work in each turn of the loop, so that no client can hold up the others.
 */
#ifndef CONTROL_GATE_CLIENTS_H
#define CONTROL_GATE_CLIENTS_H

#include "control/gate/gate.h"
#include "control/gate/requests.h"

/* The counters of the gate's status. Any thread may read them. */
struct client_counts {
	atomic_size_t connected, refused;
	atomic_size_t malformed_lines;
	atomic_size_t
		ignored_lines; /* these had an unknown ID, or were over the limit on requests */
};

/* The arguments must outlive the result. It returns NULL, with errno set, on failure. */
struct gate_clients *clients_new(const struct gate_parts *parts, struct requests *requests,
				 struct client_counts *counts);
/* Closes every connection, which ends its requests. */
void clients_free(struct gate_clients *clients);

/* Accepts some waiting connections. Returns false if descriptors or memory have run out. */
bool clients_accept(struct gate_clients *clients, int listener_fd);

/* Has the peers' roles checked again, and later drops those that have become offline. */
void clients_recheck_roles(struct gate_clients *clients);

#endif
