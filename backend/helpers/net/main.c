/*
 * gputop-qos-net, the helper that speaks HTTP for gputop-qos so that root never does. This file
 * gives up all privilege and then runs one of the modes in modes.h. gputop-qos starts it through
 * base/net_helper.h, as "gputop-qos-net VERSION MODE [passed]".
 */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/net_helper.h"
#include "base/privilege.h"
#include "base/thread.h"
#include "helpers/net/modes.h"
#include "latency/scrape/fetch_protocol.h"

static const struct net_mode modes[] = {
	{ "listen", .run = listen_run },
	{ FETCH_MODE, .run = fetch_run },
	{ NET_DRAIN_MODE, drain_run, .outlives_parent = true },
	{ 0 },
};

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
	if (!privilege_drop())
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
