#include "base/net_helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/helper_path.h"

#define STATUS_NOT_LOADED 127

static int spawn(struct net_helper *helper, const char *path, const char *mode, int passed_fd)
{
	char *const arguments[] = { NET_PROGRAM, (char *)mode, passed_fd < 0 ? NULL : "passed",
				    NULL };
	int pair[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return errno;
	int cause = helper_spawn(path, arguments, (int[]){ pair[1], passed_fd },
				 passed_fd < 0 ? 1 : 2, &pid);

	close(pair[1]);
	if (cause) {
		close(pair[0]);
		return cause;
	}
	fcntl(pair[0], F_SETFL, O_NONBLOCK);
	*helper = (struct net_helper){ pid, pair[0] };
	return 0;
}

bool net_helper_start(struct net_helper *helper, const char *mode, int passed_fd,
		      struct error *error)
{
	char path[PATH_MAX];

	if (!helper_path(NET_PROGRAM, path, error))
		return false;
	int cause = spawn(helper, path, mode, passed_fd);

	return !cause ||
	       error_set(error, STATUS_FAILED, "cannot start %.200s: %s", path, strerror(cause));
}

static void explain(int status, struct error *ending)
{
	if (WIFSIGNALED(status))
		error_set(ending, STATUS_FAILED, NET_PROGRAM " ended on signal %d",
			  WTERMSIG(status));
	else if (WEXITSTATUS(status) == STATUS_REFUSED)
		error_set(ending, STATUS_FAILED,
			  NET_PROGRAM " cannot become the user nobody; allow it CAP_SETUID and "
				      "CAP_SETGID");
	else if (WEXITSTATUS(status) == STATUS_NOT_LOADED)
		error_set(ending, STATUS_FAILED,
			  NET_PROGRAM " cannot be loaded; install libcurl and libmicrohttpd");
	else
		error_set(ending, STATUS_FAILED, NET_PROGRAM " ended with status %d",
			  WEXITSTATUS(status));
}

void net_helper_stop(struct net_helper *helper, struct error *ending)
{
	int status = 0;

	if (!helper->pid)
		return;
	/* Without CAP_KILL the signal is refused, and the hang-up ends it. */
	if (waitpid(helper->pid, &status, WNOHANG) == 0)
		kill(helper->pid, SIGKILL);
	close(helper->fd);
	while (waitpid(helper->pid, &status, 0) < 0 && errno == EINTR)
		;
	if (ending)
		explain(status, ending);
	*helper = (struct net_helper){ 0 };
}
