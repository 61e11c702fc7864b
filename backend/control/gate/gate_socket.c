#include "control/gate/gate_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/group.h"
#include "qos/limits.h"
#include "qos/text.h"

/* This value leaves the socket in the program's own group. */
#define OUR_GROUP ((gid_t)-1)
#define FOLDER_MODE 0755
#define SOCKET_MODE 0660

bool gate_socket_init(struct gate_socket *listener, const char *path, const char *group,
		      struct error *error)
{
	*listener = (struct gate_socket){
		.address.sun_family = AF_UNIX, .group = OUR_GROUP, .fd = -1, .file_fd = -1
	};
	path = path ? path : GATE_SOCKET_DEFAULT_PATH;
	if (strlen(path) >= sizeof(listener->address.sun_path))
		return error_set(error, STATUS_USAGE,
				 "--gate-socket: a socket's path has at most %zu bytes; choose a "
				 "shorter one",
				 sizeof(listener->address.sun_path) - 1);
	memcpy(listener->address.sun_path, path, strlen(path));
	return !group || group_find(group, &listener->group, error) ||
	       error_prefix(error, "--gate-group");
}

/* Changes the mode through a descriptor, since the path could have become a link meanwhile. */
static bool set_mode(int path_fd, mode_t mode)
{
	char path[32];

	return chmod(text_format(path, sizeof(path), "/proc/self/fd/%d", path_fd), mode) == 0;
}

static bool make_folder(const struct gate_socket *listener)
{
	struct sockaddr_un copy = listener->address;
	const char *folder = dirname(copy.sun_path);

	if (mkdir(folder, FOLDER_MODE))
		return errno == EEXIST;
	/* The umask must not keep the service out. */
	int fd = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	bool done = fd >= 0 && set_mode(fd, FOLDER_MODE);

	files_close(&fd);
	return done;
}

/*
 * Returns whether nobody listens at @address. It probes with a datagram socket, which a live
 * listener answers with EPROTOTYPE, so that it does not become a client of that program.
 */
static bool is_dead(const struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool refused = fd >= 0 && connect(fd, (const struct sockaddr *)address, sizeof(*address)) &&
		       errno == ECONNREFUSED;

	files_close(&fd);
	return refused;
}

static bool remove_dead_socket(const struct gate_socket *listener, struct error *error)
{
	const char *path = listener->address.sun_path;
	struct stat file;

	if (lstat(path, &file))
		return true;
	if (!S_ISSOCK(file.st_mode))
		return error_set(error, STATUS_FAILED,
				 "%s is not a socket; remove it, or give another --gate-socket",
				 path);
	if (!is_dead(&listener->address))
		return error_set(error, STATUS_REFUSED,
				 "another program listens on %s; quit it, or give another "
				 "--gate-socket",
				 path);
	unlink(path);
	return true;
}

/* Nobody can connect before listen(), so the mode and the group are set in time. */
static bool bind_file(struct gate_socket *listener)
{
	struct stat file;

	listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (listener->fd < 0 ||
	    bind(listener->fd, (struct sockaddr *)&listener->address, sizeof(listener->address)))
		return false;
	listener->file_fd = open(listener->address.sun_path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (listener->file_fd < 0 || fstat(listener->file_fd, &file))
		return false;
	listener->file = file;
	if (S_ISSOCK(file.st_mode) && file.st_uid == geteuid())
		return true;
	files_close(&listener->file_fd);
	errno = EEXIST;
	return false;
}

/* Sets @error from errno and @fix, undoes what was done so far, and returns false. */
static bool fail_open(struct gate_socket *listener, const char *fix, struct error *error)
{
	error_set(error, STATUS_FAILED, "cannot open the gate at %s: %s; %s",
		  listener->address.sun_path, strerror(errno), fix);
	gate_socket_close(listener);
	return false;
}

bool gate_socket_open(struct gate_socket *listener, struct error *error)
{
	const char *fix = "give a --gate-socket in a folder that you can write to";

	if (!make_folder(listener))
		return fail_open(listener, fix, error);
	if (!remove_dead_socket(listener, error))
		return false;
	if (!bind_file(listener))
		return fail_open(listener, fix, error);
	if (listener->group != OUR_GROUP &&
	    fchownat(listener->file_fd, "", (uid_t)-1, listener->group, AT_EMPTY_PATH))
		return fail_open(listener, "that --gate-group takes root, with CAP_CHOWN", error);
	if (!set_mode(listener->file_fd, SOCKET_MODE) ||
	    listen(listener->fd, LIMIT_GATE_CONNECTIONS))
		return fail_open(listener, fix, error);
	return true;
}

bool gate_socket_is_reachable(const struct gate_socket *listener)
{
	struct stat there;

	return lstat(listener->address.sun_path, &there) == 0 &&
	       files_are_same(&there, &listener->file);
}

void gate_socket_close(struct gate_socket *listener)
{
	if (listener->file_fd >= 0 && gate_socket_is_reachable(listener))
		unlink(listener->address.sun_path);
	files_close(&listener->file_fd);
	files_close(&listener->fd);
}
