/*
 * The default command, the interactive console. It opens the monitor, or a recording's player under
 * --replay, and hands it to screen/session.c. Without a terminal it prints one snapshot instead.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/output.h"
#include "commands/commands.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "screen/session.h"
#include "screen/terminal.h"

/* Runs the `snapshot` command in place of the console, and then says @why on stderr. */
static int print_one_snapshot(const struct invocation *invocation, const char *why,
			      struct error *error)
{
	int status = snapshot_command.run(invocation, error);

	if (status == STATUS_DONE && output_flush() == 0)
		fprintf(stderr,
			"gputop-qos: printed once, because %s; scripts can use "
			"'gputop-qos snapshot [--json]'\n",
			why);
	return status;
}

static bool check_keyboard_is_free(const struct settings *settings, struct error *error)
{
	for_each(source, settings->latency.items, settings->latency.count)
		if (text_equal(*source, "-") && isatty(STDIN_FILENO))
			return error_set(error, STATUS_USAGE,
					 "--latency - would read the keyboard; pipe the latencies "
					 "in, or name a file");
	return true;
}

/*
 * By default malloc keeps up to 128 KiB of freed memory for each thread, and more after a large
 * block was freed. Across the console's ten or so threads, that adds to its resident memory.
 */
static void limit_unused_memory(void)
{
	mallopt(M_TOP_PAD, 0);
	mallopt(M_TRIM_THRESHOLD, 16 * 1024);
}

static int run_console(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;
	struct error no_screen;

	if (!check_keyboard_is_free(settings, error))
		return (int)error->status;
	int input_fd = terminal_find(&no_screen);

	if (input_fd < 0)
		return print_one_snapshot(invocation, no_screen.text, error);
	limit_unused_memory();
	struct player *player = settings->replay ? player_open(settings->replay, error) : NULL;
	struct monitor *monitor =
		settings->replay ? NULL
				 : monitor_open(settings, MONITOR_CONSOLE, &system_clock, error);

	if (!monitor && !player) {
		close(input_fd);
		return (int)error->status;
	}
	bool has_run = session_run(settings, monitor, player, input_fd, error);

	if (player)
		player_close(player);
	else
		monitor_close(monitor);
	return has_run ? STATUS_DONE : (int)error->status;
}

const struct command console_command = {
	.name = "console",
	.usage = "",
	.summary = "Watch the GPUs, and suspend or resume an offline job with one key.",
	.examples = {
		{ "--demo",
		  "Learn the keys on a simulated node; ? lists them." },
		{ "--latency http://localhost:8000/metrics --slo 'ttft:p99<300ms'",
		  "Watch that service, and press s to hold a job that slows it." },
		{ "status",
		  "Say in a few lines whether all is well." },
	},
	.replays = true,
	.run = run_console,
};
