/*
 * A holder's three files in the control folder: the lock that elects one holder for each process,
 * its socket and its status. A holder that leaves in good order removes them, so a lock file that
 * nobody has locked shows that a holder may have left the job suspended.
 */
#ifndef HELPERS_HOLD_HOLDER_FILES_H
#define HELPERS_HOLD_HOLDER_FILES_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

enum lock_state {
	LOCK_ABSENT,
	LOCK_PRESENT,
	LOCK_TAKEN_OVER, /* its holder left because a debugger had taken the job from it */
};

struct holder_files {
	struct process_id process;
	int lock_fd, listener_fd, status_fd; /* each -1 while it is not open */
	enum lock_state inherited;	     /* what holder_files_create() found */
};

enum lock_state holder_files_lock_state(struct process_id process);

/* Takes the lock alone, as a repair does. Returns HOLD_HAS_HOLDER if another process has it. */
struct hold_outcome holder_files_lock(struct holder_files *files, struct process_id process);

/* Takes the lock, and creates the socket and the status file. */
struct hold_outcome holder_files_create(struct holder_files *files, struct process_id process);

/* Creates the files again if someone has removed them. A failure leaves the hold as it is. */
void holder_files_restore(struct holder_files *files);

/* Removes the socket and the status, and leaves the lock file in @state, unlocked. */
void holder_files_remove(struct holder_files *files, enum lock_state state);

#endif
