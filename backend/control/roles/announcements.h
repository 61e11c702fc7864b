/*
 * Lets a program tell the node that it runs, and what its file of rules should hold, without a file
 * of its own. Others can then notice that the file is missing, cut short or out of date.
 *
 * An announcement is a read lock on one byte of /proc/self/ns/pid. That inode is the same for every
 * process in the host's pid namespace, whatever its mounts, and cannot be removed or fill up. The
 * byte's offset holds the pid and a checksum of the rules. The kernel drops the lock at the
 * program's death, but also when it closes any descriptor of that file, so it must open only one.
 */
#ifndef CONTROL_ROLES_ANNOUNCEMENTS_H
#define CONTROL_ROLES_ANNOUNCEMENTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct announcement {
	pid_t publisher;
	uint32_t checksum;
};

/* A program has two entries while it replaces its file, and the file may fit either. */
struct announcements {
	struct announcement *items;
	size_t count;
};

/* Returns the descriptor that the other functions take, or -1 with errno set. */
int announcements_open(int root_fd);

/* Announces @checksum beside what this program has announced already. A failure sets errno. */
bool announcements_add(int fd, uint32_t checksum);
/* Withdraws this program's announcements of any other checksum. */
void announcements_keep_only(int fd, uint32_t checksum);
void announcements_withdraw(int fd);

/* Lists those of our user's other programs. The caller frees the items. A failure sets errno. */
bool announcements_list(int root_fd, int fd, struct announcements *found);

#endif
