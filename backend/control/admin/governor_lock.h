/*
 * The node-wide lock that makes one program the governor, and the admin socket beside it, both in
 * /run. The lock is a file lock, so the kernel releases it when its owner dies.
 */
#ifndef CONTROL_ADMIN_GOVERNOR_LOCK_H
#define CONTROL_ADMIN_GOVERNOR_LOCK_H

#include <sys/stat.h>
#include <sys/types.h>

#include "qos/error.h"

struct governor_lock {
	int lock_fd, listener_fd; /* both are -1 unless the lock is held */
	/* These tell our two files from later ones of the same names. */
	struct stat lock_file, socket_file;
};

enum governor_lock_result {
	GOVERNOR_LOCK_HELD,
	GOVERNOR_LOCK_TAKEN, /* another program has it */
	GOVERNOR_LOCK_FAILED,
};

struct governor_owner {
	pid_t pid;	/* 0 if there is none */
	char title[48]; /* "gputop-qos serve (pid 812)" */
};

/*
 * Takes the lock and listens on the socket. If another program has it, @error names that one. For a
 * lock that is held already, it replaces whichever of the two has lost its file, and keeps the
 * old descriptor if that fails.
 */
enum governor_lock_result governor_lock_acquire(struct governor_lock *held, bool is_serve,
						struct error *error);
/* Returns whether both files are still ours. It uses no descriptor, so @held may be a copy. */
bool governor_lock_is_intact(const struct governor_lock *held);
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
