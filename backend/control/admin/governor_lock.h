/* The right to govern the node: a lock that ends with its owner, and the socket beside it. */
#ifndef CONTROL_ADMIN_GOVERNOR_LOCK_H
#define CONTROL_ADMIN_GOVERNOR_LOCK_H

#include <sys/types.h>

#include "qos/error.h"

struct governor_lock {
	int lock_fd, listener_fd; /* -1 unless taken */
};

struct governor_owner {
	pid_t pid;	/* 0 if there is none */
	char title[48]; /* "gputop-qos serve (pid 812)" */
};

/* Refuses with the owner's name if there is one. */
bool governor_lock_acquire(struct governor_lock *node_lock, bool is_serve, struct error *error);
/* Safe for one that is not taken. */
void governor_lock_release(struct governor_lock *node_lock);

/* Never waits for the owner, which may be this process. From any thread. */
struct governor_owner governor_lock_find_owner(void);

/* A descriptor, or a negative errno value. */
int governor_lock_connect(void);

#endif
