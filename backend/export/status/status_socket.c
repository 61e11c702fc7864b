#include "export/status/status_socket.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"

#define FOLDER_MODE 0755
#define BACKLOG 128

struct sockaddr_un status_socket_address(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	return address;
}

static bool has_file(const struct status_socket *listener)
{
	struct stat there;

	return listener->fd >= 0 && lstat(listener->address.sun_path, &there) == 0 &&
	       files_are_same(&there, &listener->file);
}

/* Nobody else may write to the folder, so the socket's path cannot be swapped for a link. */
static bool make_folder(struct sockaddr_un address)
{
	const char *path = dirname(address.sun_path);
	struct stat folder;

	if ((mkdir(path, FOLDER_MODE) && errno != EEXIST) || lstat(path, &folder))
		return false;
	errno = EPERM;
	return S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
	       chmod(path, FOLDER_MODE) == 0;
}

/* Nobody can connect before listen(), so the group and the mode are set in time. */
static bool open_socket(struct status_socket *listener)
{
	const char *path = listener->address.sun_path;

	if (!make_folder(listener->address))
		return false;
	unlink(path);
	listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return listener->fd >= 0 &&
	       !bind(listener->fd, (struct sockaddr *)&listener->address,
		     sizeof(listener->address)) &&
	       !lstat(path, &listener->file) &&
	       (!listener->group.known || !chown(path, (uid_t)-1, (gid_t)listener->group.value)) &&
	       !chmod(path, listener->group.known ? 0660 : 0600) && !listen(listener->fd, BACKLOG);
}

int status_socket_ensure(struct status_socket *listener)
{
	if (has_file(listener))
		return 0;
	files_close(&listener->fd);
	if (open_socket(listener))
		return 0;
	int cause = errno;

	status_socket_close(listener);
	return cause;
}

void status_socket_close(struct status_socket *listener)
{
	if (has_file(listener))
		unlink(listener->address.sun_path);
	files_close(&listener->fd);
}
