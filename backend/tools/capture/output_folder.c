#include "tools/capture/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/sudo.h"
#include "qos/text.h"
#include "tools/capture/debugfs_copy.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define FILE_FLAGS (O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC)
/* No call here fails with this errno value, so it can stand for a cause of our own. */
#define CAUSE_WORLD_WRITABLE EUSERS

/*
 * Writing with the user's rights, rather than handing the result over, means that sudo never gives
 * them a folder in a place like /etc. It affects this thread alone, and keeps errno.
 */
static void write_as(uid_t uid, gid_t gid)
{
	int saved = errno;

	setfsgid(gid);
	setfsuid(uid);
	errno = saved;
}

static bool is_empty(int fd)
{
	DIR *folder = files_open_folder(fd, ".");
	const struct dirent *entry = NULL;

	if (!folder)
		return false;
	while ((entry = readdir(folder)) &&
	       (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")))
		;
	bool has_none = !entry;

	closedir(folder);
	return has_none;
}

/*
 * Returns 0 or an errno value. A folder that exists keeps its mode, since it may be a shared one
 * such as an empty /mnt.
 */
static int create_or_accept_folder(struct output_folder *output, const char *path)
{
	struct stat status;
	int cause = 0;

	write_as(output->uid, output->gid);
	bool is_new = mkdir(path, 0700) == 0;

	if ((!is_new && errno != EEXIST) || (output->fd = open(path, FOLDER_FLAGS)) < 0 ||
	    fstat(output->fd, &status) != 0)
		cause = errno;
	else if (!is_new && status.st_mode & S_IWOTH)
		cause = CAUSE_WORLD_WRITABLE;
	else if (!is_empty(output->fd))
		cause = ENOTEMPTY;
	else if (status.st_uid != output->uid)
		cause = EPERM;
	write_as(geteuid(), getegid());
	if (cause)
		files_close(&output->fd);
	return cause;
}

static const char *format_refusal(int cause)
{
	if (cause == ENOTDIR || cause == ELOOP)
		return "it is a file or a symbolic link";
	if (cause == CAUSE_WORLD_WRITABLE)
		return "anyone may write there";
	return cause == EPERM ? "it belongs to another user" : strerror(cause);
}

bool output_folder_open(struct output_folder *output, const char *folder, struct error *error)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s", folder), cause = ENAMETOOLONG;

	*output = (struct output_folder){ .fd = -1 };
	if (!sudo_find_user(&output->uid, &output->gid))
		return error_set(error, STATUS_REFUSED,
				 "SUDO_UID and SUDO_GID do not say who should own the capture; use "
				 "sudo, or unset SUDO_UID and SUDO_USER");
	const struct passwd *user = output->uid ? getpwuid(output->uid) : NULL;

	if (output->uid && (user ? initgroups(user->pw_name, output->gid) : setgroups(0, NULL)))
		output->uid = 0;
	if (length < (int)sizeof(path)) {
		/* With a slash at the end, open() would follow a link despite O_NOFOLLOW. */
		while (length > 1 && path[length - 1] == '/')
			path[--length] = '\0';
		cause = output->uid ? create_or_accept_folder(output, path) : EACCES;
	}
	if (cause == EACCES || cause == EPERM) {
		output->is_owned_by_root = output->uid != 0;
		output->uid = geteuid();
		output->gid = getegid();
		cause = create_or_accept_folder(output, path);
	}
	return !cause || error_set(error, STATUS_REFUSED,
				   "cannot capture into %.200s: %s; name a new folder, or an empty "
				   "one of your own",
				   folder, format_refusal(cause));
}

void output_folder_close(struct output_folder *output)
{
	files_close(&output->fd);
}

static void note_failure(struct output_folder *output, const char *path, int cause)
{
	if (cause != EEXIST && !output->failure.text[0])
		error_set(&output->failure, STATUS_FAILED,
			  "cannot write %s into the capture: %s; it is incomplete, so make room or "
			  "choose another folder",
			  path, strerror(cause));
}

/* Returns the folder that holds the last part of @path, and points *@name at that part. */
static int open_parent(const struct output_folder *output, const char *path, const char **name)
{
	int fd = fcntl(output->fd, F_DUPFD_CLOEXEC, 0);
	char part[NAME_MAX + 1];

	*name = path + strspn(path, "/");
	for (const char *slash; fd >= 0 && (slash = strchr(*name, '/')); *name = slash + 1) {
		snprintf(part, sizeof(part), "%.*s", (int)(slash - *name), *name);
		int inner = openat(fd, part, FOLDER_FLAGS);

		if (inner < 0 && errno == ENOENT && mkdirat(fd, part, 0700) == 0)
			inner = openat(fd, part, FOLDER_FLAGS);
		files_close(&fd);
		fd = inner;
	}
	return fd;
}

/*
 * Creates a file, a folder, or a link to @target. Returns -1 on failure, and for a regular file its
 * descriptor.
 */
static int create_entry(struct output_folder *output, const char *path, mode_t type,
			const char *target)
{
	const char *name;
	int result = -1;

	if (output->failure.text[0])
		return -1;
	write_as(output->uid, output->gid);
	int parent_fd = open_parent(output, path, &name);

	if (parent_fd >= 0 && S_ISLNK(type))
		result = symlinkat(target, parent_fd, name);
	else if (parent_fd >= 0 && S_ISDIR(type))
		result = mkdirat(parent_fd, name, 0700);
	else if (parent_fd >= 0)
		result = openat(parent_fd, name, FILE_FLAGS, 0600);
	write_as(geteuid(), getegid());
	if (result < 0)
		note_failure(output, path, errno);
	files_close(&parent_fd);
	return result;
}

static void finish_file(struct output_folder *output, const char *path, int fd, int cause)
{
	off_t size = lseek(fd, 0, SEEK_CUR);

	if (close(fd) != 0 && !cause)
		cause = errno;
	if (cause)
		note_failure(output, path, cause);
	output->files++;
	output->bytes += (size_t)size;
}

void output_folder_add_folder(struct output_folder *output, const char *path)
{
	create_entry(output, path, S_IFDIR, NULL);
}

void output_folder_add_link(struct output_folder *output, const char *path, const char *target)
{
	create_entry(output, path, S_IFLNK, target);
}

void output_folder_add_text(struct output_folder *output, const char *path, const char *text)
{
	int fd = create_entry(output, path, S_IFREG, NULL);

	if (fd >= 0)
		finish_file(output, path, fd, dprintf(fd, "%s\n", text) < 0 ? errno : 0);
}

void output_folder_add_file(struct output_folder *output, const char *path, int from_fd)
{
	int fd = create_entry(output, path, S_IFREG, NULL);

	if (fd >= 0)
		finish_file(output, path, fd, debugfs_copy_bytes(from_fd, fd));
}
