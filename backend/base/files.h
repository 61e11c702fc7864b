/*
 * Reads the small files and the folders of /proc and /sys, and looks after descriptors. Paths are
 * printf formats, and are relative to an open folder, so that a captured tree (--root) can stand in
 * for "/". A function that fails sets errno.
 */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <dirent.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "qos/error.h"

/* Opens a file for reading. It never waits, even if a captured tree has a FIFO in its place. */
PRINTF_LIKE(2) int files_open(int folder_fd, const char *format, ...);
/* Opens a folder for readdir(), or returns NULL. */
PRINTF_LIKE(2) DIR *files_open_folder(int folder_fd, const char *format, ...);

/* Reads at most @size - 1 bytes and adds a NUL. Returns their number, or -1. */
PRINTF_LIKE(4)
ssize_t files_read(int folder_fd, char *buffer, size_t size, const char *format, ...);
/* Does what files_read() does from the start of an open file, at far less cost than opening it. */
ssize_t files_reread(int fd, char *buffer, size_t size);

/* Reads a file that holds one decimal number. It fails with EINVAL if it holds anything else. */
PRINTF_LIKE(3) bool files_read_u64(int folder_fd, uint64_t *value, const char *format, ...);

/* Returns the next entry whose name is a number, such as a pid, or NULL at the end. */
struct dirent *files_next_numbered(DIR *folder, uint32_t *number);

/*
 * Gives a worker a descriptor of its own: unless *@own_fd is open already, this makes it a copy of
 * @fd. Start with -1, and call this before every run, on the thread that owns @fd. Then a passing
 * shortage of descriptors costs one run, and not all later ones. Returns whether *@own_fd is open.
 */
bool files_ensure_dup(int *own_fd, int fd);

/*
 * Returns whether @status is that of a folder that belongs to @owner and is closed to all others.
 */
bool files_is_private_folder(const struct stat *status, uid_t owner);

/* Returns whether both describe one file, under whatever names. */
static inline bool files_are_same(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Closes *@fd unless it is negative, and sets it to -1. It leaves errno as it was. */
void files_close(int *fd);
/*
 * Closes every descriptor above @last_kept_fd. A helper program does this first, because an
 * inherited pipe or socket would keep its other end waiting.
 */
bool files_close_above(int last_kept_fd);

#endif
