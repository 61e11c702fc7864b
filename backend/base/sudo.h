#ifndef BASE_SUDO_H
#define BASE_SUDO_H

#include <stdbool.h>
#include <sys/types.h>

/* The user behind sudo; both are 0 if there is none. False if sudo's variables make no sense. */
bool sudo_find_user(uid_t *uid, gid_t *gid);

#endif
