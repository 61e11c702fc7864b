#include "claimant.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/clock.h"

#define PRODUCT "gputop-qos", "--online", online_match(round), "--release-on", release_signal(round)
#define SHORT_LIMIT "400ms"
#define LIST_IS_SHOWN "gpu-job"
#define HOME_KEY "\033OH"
#define KEY_PAUSE_NS (700 * NS_PER_MS)

static char *online_match(const struct round *round)
{
	return round->lane->omits_online_role ? "name:nobody" : "name:" NODE_BYSTANDER;
}

/* gpu-job makes a queue at SIGUSR1, and that must happen during a hold. Nothing sends SIGXCPU. */
static char *release_signal(const struct round *round)
{
	return round->plan->job == JOB_PLAIN ? "XCPU" : "USR1";
}

/* A node has one governor. The lock lasts as long as the round. */
static void await_governors_turn(void)
{
	int fd = open("..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || flock(fd, LOCK_EX))
		err(EXIT_FAILURE, "waiting for the other lanes' daemons");
}

static struct soak_child start_daemon(const struct round *round)
{
	char offline[32], *min_run = round->plan->needs_limit ? "29s" : "250ms";

	snprintf(offline, sizeof(offline), "name:%s", round->name);
	await_governors_turn();
	return node_start((char *[]){ PRODUCT, "serve", "--governor", "gate", "--offline", offline,
				      "--min-run", min_run, "--record", "recording", NULL },
			  ROUND_LOG, ROUND_LOG);
}

void claimant_start(struct round *round)
{
	char *limit = round->plan->needs_limit ? SHORT_LIMIT : "1h", *pid = round->ranks[0].pid;
	char *script[] = { PRODUCT, "--max-hold", limit, "suspend", pid, NULL };
	char *command[] = { PRODUCT, "--max-hold",	 limit,	  "suspend", pid,
			    "--",    "/run/rig/busybox", "sleep", "3600",    NULL };
	char *console[] = { PRODUCT, "--max-hold", limit, NULL };
	enum way way = round->plan->way;

	if (way == WAY_CONSOLE)
		round->claimant = node_start_on_terminal(console, &round->terminal_fd);
	else if (way == WAY_SERVE)
		round->claimant = start_daemon(round);
	else
		round->claimant =
			node_start(way == WAY_SUSPEND ? script : command, ROUND_LOG, ROUND_LOG);
}

void claimant_drain(struct round *round)
{
	char screen[4096];
	ssize_t size;

	while (round->terminal_fd >= 0 &&
	       (size = read(round->terminal_fd, screen, sizeof(screen))) > 0)
		if (memmem(screen, (size_t)size, LIST_IS_SHOWN, strlen(LIST_IS_SHOWN)))
			round->has_drawn = true;
}

/* As the online service would, once the daemon listens. */
static void toggle_request(struct round *round)
{
	struct sockaddr_un gate = { .sun_family = AF_UNIX,
				    .sun_path = "/run/gputop-qos/gate.sock" };
	const char *line = round->has_request ? "end 1\n" : "begin 1\n";

	if (round->gate_fd < 0) {
		round->gate_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
		if (connect(round->gate_fd, (struct sockaddr *)&gate, sizeof(gate)))
			files_close(&round->gate_fd);
	}
	if (round->gate_fd >= 0 && send(round->gate_fd, line, strlen(line), MSG_NOSIGNAL) > 0)
		round->has_request = !round->has_request;
}

void claimant_toggle(struct round *round)
{
	if (round->plan->way == WAY_SERVE)
		toggle_request(round);
	else if (round->has_filter)
		dprintf(round->terminal_fd, "sy");
}

void claimant_request_hold(struct round *round)
{
	int64_t now_ns = clock_now_ns(&system_clock);

	if (round->plan->way == WAY_SERVE && !round->has_request)
		toggle_request(round);
	if (!round->has_drawn || now_ns < round->next_key_ns)
		return;
	if (!round->has_filter)
		dprintf(round->terminal_fd, "/%s\r", round->name);
	round->has_filter = true;
	dprintf(round->terminal_fd, HOME_KEY "sy");
	/* A press during a slow hold can end that hold, so each pause is longer than the last. */
	round->next_key_ns = now_ns + KEY_PAUSE_NS * ++round->key_presses;
}

bool claimant_has_started_command(const struct round *round)
{
	pid_t pid = round->claimant.pid;
	char children[256], name[32];
	char *next = children;

	if (files_read(AT_FDCWD, children, sizeof(children), "/proc/%d/task/%d/children", pid,
		       pid) < 0)
		return false;
	for (long child; (child = strtol(next, &next, 10));)
		if (files_read(AT_FDCWD, name, sizeof(name), "/proc/%ld/comm", child) > 0 &&
		    strcmp(name, "busybox\n") == 0)
			return true;
	return false;
}

void claimant_end(struct round *round)
{
	const struct plan *plan = round->plan;

	if (round->is_claimant_stopped || (!plan->ends_politely && plan->way != WAY_SUSPEND))
		node_signal(&round->claimant, SIGKILL);
	else if (plan->way != WAY_SUSPEND)
		node_signal(&round->claimant, SIGTERM);
}

void claimant_run_command(struct round *round, bool suspends, pid_t pid)
{
	char target[16];
	char *suspend[] = { PRODUCT, "suspend", target, "--for", SHORT_LIMIT, NULL };
	char *resume[] = { PRODUCT, "resume", target, NULL };

	snprintf(target, sizeof(target), "%d", pid);
	round->commands[round->command_count++] =
		node_start(suspends ? suspend : resume, ROUND_LOG, ROUND_LOG);
}
