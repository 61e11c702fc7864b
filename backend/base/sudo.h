/*
 * Finds out who ran us through sudo, so that a command or a file can be given to that user in place
 * of root.
 */
#ifndef BASE_SUDO_H
#define BASE_SUDO_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Sets both ids to those of the user behind sudo, or to 0 if we are not root or were not run
 * through sudo. Returns false if sudo's environment variables are incomplete or malformed.
 */
bool sudo_find_user(uid_t *uid, gid_t *gid);

#endif
