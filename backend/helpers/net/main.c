/*
 * gputop-qos-net, the helper that speaks HTTP for gputop-qos so that root never does. This file
 * gives up all privilege and then runs one of the modes in modes.h. gputop-qos starts it through
 * base/net_helper.h, as "gputop-qos-net VERSION MODE [passed]".
 */
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/net_helper.h"
#include "base/thread.h"
#include "helpers/net/modes.h"
#include "latency/scrape/fetch_protocol.h"

/* The kernel's usual id for nobody. It is used in an image that has no user database. */
#define OVERFLOW_ID 65534

static const struct net_mode modes[] = {
	{ "listen", .run = listen_run },
	{ FETCH_MODE, .run = fetch_run },
	{ NET_DRAIN_MODE, drain_run, .outlives_parent = true },
	{ 0 },
};

static bool become_nobody(void)
{
	const struct passwd *nobody = getpwnam("nobody");
	uid_t user = nobody && nobody->pw_uid ? nobody->pw_uid : OVERFLOW_ID;
	gid_t group = nobody && nobody->pw_gid ? nobody->pw_gid : OVERFLOW_ID;

	return setgroups(0, NULL) == 0 && setresgid(group, group, group) == 0 &&
	       setresuid(user, user, user) == 0;
}

static bool drop_privilege(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if ((getuid() == 0 || geteuid() == 0) && !become_nobody())
		return false;
	/* If we were dumpable, others who run as nobody could read a token from our memory. */
	return syscall(SYS_capset, &header, none) == 0 &&
	       prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0;
}

/*
 * This thread ends the helper when the parent's socket closes. PR_SET_PDEATHSIG cannot do that: it
 * follows the thread that started us, and not its process.
 */
static void *exit_with_parent(void *unused)
{
	struct pollfd parent = { .fd = CHILD_SOCKET_FD, .events = POLLRDHUP };

	(void)unused;
	while (poll(&parent, 1, -1) <= 0)
		;
	_exit(STATUS_DONE);
}

static int run_mode(const struct net_mode *mode, bool has_passed_fd)
{
	if (chdir("/") || !files_close_above(has_passed_fd ? CHILD_PASSED_FD : CHILD_SOCKET_FD))
		return STATUS_FAILED;
	if (!drop_privilege())
		return STATUS_REFUSED;
	signal(SIGPIPE, SIG_IGN);
	child_unblock_signals();
	if (!mode->outlives_parent)
		pthread_detach(thread_start("parent", exit_with_parent, NULL));
	return mode->run(CHILD_SOCKET_FD, has_passed_fd ? CHILD_PASSED_FD : -1);
}

int main(int argc, char **argv)
{
	struct stat parent;

	if (argc > 2 && child_version_matches(argc, argv) && fstat(CHILD_SOCKET_FD, &parent) == 0 &&
	    S_ISSOCK(parent.st_mode))
		for (const struct net_mode *mode = modes; mode->name; mode++)
			if (strcmp(argv[2], mode->name) == 0)
				return run_mode(mode, argc > 3);
	fputs(NET_PROGRAM " is started by gputop-qos; see gputop-qos(8)\n", stderr);
	return STATUS_USAGE;
}
