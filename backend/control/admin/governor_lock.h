/*
 * The node-wide lock that makes one program the governor, and the admin socket beside it, both in
 * /run. The lock is a file lock, so the kernel releases it when its owner dies.
 */
#ifndef CONTROL_ADMIN_GOVERNOR_LOCK_H
#define CONTROL_ADMIN_GOVERNOR_LOCK_H

#include <sys/types.h>

#include "qos/error.h"

struct governor_lock {
	int lock_fd, listener_fd; /* both are -1 unless the lock is held */
};

struct governor_owner {
	pid_t pid;	/* 0 if there is none */
	char title[48]; /* "gputop-qos serve (pid 812)" */
};

/* Takes the lock and listens on the socket. If another program has it, @error names that one. */
bool governor_lock_acquire(struct governor_lock *held, bool is_serve, struct error *error);
/* Removes the socket and releases the lock. It does nothing to a lock that is not held. */
void governor_lock_release(struct governor_lock *held);

/*
 * Returns the owner, which may be this process. It opens the lock's file, but never waits for it.
 */
struct governor_owner governor_lock_find_owner(void);

/*
 * Connects to the owner's socket without waiting. Returns a descriptor or a negative errno value.
 */
int governor_lock_connect(void);

#endif
