/*
 * claimant [OPTION]... PID...: places one claim through the holders' client, takes the other
 * operations as lines on standard input, and prints each event as a line of JSON.
 */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "base/loop.h"
#include "base/procfs.h"
#include "hold/client/holders.h"
#include "qos/memory.h"

/* The pace of bare-toggle, which the benchmark compares us with. */
#define CYCLE_PAUSE_NS (20 * NS_PER_MS)

static struct loop *loop;
static struct holders *holders;
static struct process_id processes[HOLDERS_MAX_PROCESSES];
static struct holders_request request = {
	.processes = processes,
	.terms = { .kind = HOLD_KIND_SCRIPT, .who = "tester", .limit_ns = HOLD_NO_LIMIT },
};
static uint64_t claim;
static long toggles_left;
static bool finished;

static void toggle_next(void *context)
{
	(void)context;
	holders->ops->toggle(holders, claim, --toggles_left % 2);
}

static void pace_toggles(long count)
{
	static struct loop_timer timer = { .handle = toggle_next };

	toggles_left = count;
	if (count > 0)
		loop_arm(loop, &timer, loop_now_ns(loop) + CYCLE_PAUSE_NS);
}

static void print_event(void *context, const struct holders_event *event)
{
	static const char *const types[] = { "refused", "failed", "placed", "changed", "ended" };

	(void)context;
	printf("{\"type\": \"%s\", \"suspended\": %d, \"in_min_run\": %d, \"queues\": %u, "
	       "\"took_ns\": %" PRId64 ", \"driver_ns\": %" PRId64 ", \"deadline_ns\": %" PRId64
	       ", \"pid\": %d, \"message\": \"%s\"}\n",
	       types[event->type], event->suspended, event->in_min_run, event->queues,
	       event->took_ns, event->driver_ns, event->deadline_ns, event->pid,
	       event->message ? event->message : "");
	pace_toggles(toggles_left);
}

static void print_released(void *context, const struct holders_released *results, size_t count)
{
	(void)context;
	for_each(result, results, count)
		printf("{\"type\": \"released\", \"pid\": %d, \"held\": %d, \"killed\": %d, "
		       "\"repaired\": %d, \"message\": \"%s\"}\n",
		       result->pid, result->held, result->killed, result->repaired,
		       result->message);
}

static void print_status(void)
{
	struct hold_status status;

	holders->ops->inspect(holders, processes, &status);
	printf("{\"type\": \"status\", \"holder\": %d, \"suspended\": %d, \"claims\": [",
	       status.holder, status.suspended);
	for_each(shown, status.claims, status.claim_count)
		printf("%s{\"own\": %d, \"who\": \"%s\", \"kind\": %d, \"claimant\": %d, "
		       "\"ends_with_client\": "
		       "%d}",
		       shown == status.claims ? "" : ", ", shown->id == claim, shown->who,
		       shown->kind, shown->claimant, shown->ends_with_client);
	puts("]}");
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is line_handler's
static void run_command(void *context, char *line, size_t length)
{
	(void)context;
	(void)length;
	if (!strcmp(line, "place"))
		claim = holders->ops->place(holders, &request);
	else if (!strcmp(line, "suspend") || !strcmp(line, "run"))
		holders->ops->toggle(holders, claim, !strcmp(line, "suspend"));
	else if (!strncmp(line, "cycle ", strlen("cycle ")))
		pace_toggles(2 * strtol(line + strlen("cycle "), NULL, 10));
	else if (!strcmp(line, "renew"))
		holders->ops->renew(holders, claim);
	else if (!strcmp(line, "drop"))
		holders->ops->drop(holders, claim);
	else if (!strcmp(line, "leave"))
		holders->ops->leave(holders, claim);
	else if (!strcmp(line, "inspect"))
		print_status();
	else if (!strcmp(line, "release"))
		holders->ops->release(holders, processes, request.count, print_released, NULL);
	else
		errx(2, "unknown command '%s'", line);
}

static void read_commands(void *lines)
{
	char bytes[256];
	ssize_t count = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (count > 0)
		lines_feed(lines, bytes, (size_t)count);
	finished = count <= 0;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "governor", no_argument, NULL, 'g' },
		{ "limit-ms", required_argument, NULL, 'l' },
		{ "linger-ms", required_argument, NULL, 'i' },
		{ "min-run-ms", required_argument, NULL, 'm' },
		{ 0 },
	};

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		int64_t ns = optarg ? strtoll(optarg, NULL, 10) * NS_PER_MS : 0;

		if (option == 'g')
			request.terms.kind = HOLD_KIND_GOVERNOR;
		else if (option == 'l')
			request.terms.limit_ns = ns;
		else if (option == 'i')
			request.terms.linger_ns = ns;
		else if (option == 'm')
			request.terms.min_run_ns = ns;
		else
			exit(2);
	}
	request.running = request.terms.kind == HOLD_KIND_GOVERNOR;
}

/* PID, or PID:START_TIME to pose as an earlier owner of the pid. */
static struct process_id parse_process(int root_fd, const char *text)
{
	char *rest;
	struct procfs_stat stat = { .id.pid = (pid_t)strtol(text, &rest, 10) };

	if (*rest == ':')
		stat.id.start_time = strtoll(rest + 1, NULL, 10);
	else if (!procfs_read_stat(root_fd, stat.id.pid, &stat))
		errx(2, "no process %s", text);
	return stat.id;
}

int main(int argc, char **argv)
{
	struct lines commands = { .handle = run_command, .limit = 256 };
	int root_fd = files_open(AT_FDCWD, "/");

	parse_options(argc, argv);
	while (optind < argc && request.count < ARRAY_SIZE(processes))
		processes[request.count++] = parse_process(root_fd, argv[optind++]);
	request.notify = print_event;
	loop = loop_new(&system_clock);
	holders = holders_create(loop);
	setlinebuf(stdout);
	loop_watch(loop, STDIN_FILENO, POLLIN, read_commands, &commands);
	while (!finished)
		loop_run_once(loop, TIME_NEVER);
	holders->ops->destroy(holders);
	return 0;
}
