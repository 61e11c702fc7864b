/* The right to govern the node: a lock that ends with its owner, and the socket beside it. */
#ifndef CONTROL_ADMIN_GOVERNOR_LOCK_H
#define CONTROL_ADMIN_GOVERNOR_LOCK_H

#include <sys/types.h>

#include "qos/error.h"

struct seat {
	int lock_fd, listener_fd; /* -1 unless taken */
};

struct seat_owner {
	pid_t pid;	/* 0 if there is none */
	char title[48]; /* "gputop-qos serve (pid 812)" */
};

/* Refuses with the owner's name if there is one. */
bool seat_take(struct seat *seat, bool is_serve, struct error *error);
/* Safe for one that is not taken. */
void seat_leave(struct seat *seat);

/* Never waits for the owner, which may be this process. From any thread. */
struct seat_owner seat_find_owner(void);

/* A descriptor, or a negative errno value. */
int seat_connect(void);

#endif
