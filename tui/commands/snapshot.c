/*
 * `gputop-qos snapshot` prints the state of the node, once or several times, as text tables or as
 * JSON. It samples on the main thread, or reads a recording under --replay. commands/commands.h
 * declares the command, and the table in commands/commands.c lists it.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/output.h"
#include "commands/commands.h"
#include "qos/memory.h"
#include "qos/monitor.h"
#include "qos/player.h"
#include "qos/text.h"
#include "tables/plain_text.h"

/*
 * Rates need two samples, so an unprinted one is taken this long before the first that is printed.
 */
#define RATE_INTERVAL_NS (500 * NS_PER_MS)

static void sleep_until(int64_t deadline_ns)
{
	while (clock_now_ns(&system_clock) < deadline_ns)
		poll(NULL, 0, clock_timeout_ms(&system_clock, deadline_ns));
}

static void print_snapshot(const struct snapshot *snapshot, const struct settings *settings)
{
	if (!settings->json) {
		plain_text_print(snapshot, stdout);
		if (settings->count > 1)
			putchar('\n');
		output_flush();
		return;
	}
	char *json = snapshot_to_json(snapshot, snapshot_secrets_wanted(settings));

	puts(json);
	output_flush();
	free(json);
}

static int print_recorded(const struct settings *settings, struct error *error)
{
	struct player *player = player_open(settings->replay, error);
	const struct snapshot *snapshot;

	if (!player)
		return (int)error->status;
	for (int left = MAX(settings->count, 1);
	     left > 0 && !output_flush() && (snapshot = player_next(player, TIME_NEVER)); left--) {
		print_snapshot(snapshot, settings);
		snapshot_release(snapshot);
	}
	struct player_status status = player_status(player);

	if (status.damaged_lines)
		fprintf(stderr, "gputop-qos: passed over %zu damaged line%s of the recording: %s\n",
			status.damaged_lines, text_plural(status.damaged_lines), status.damage);
	player_close(player);
	return STATUS_DONE;
}

static int print_sampled(const struct settings *settings, struct error *error)
{
	struct monitor *monitor = monitor_open(settings, MONITOR_REPORT, &system_clock, error);
	int64_t due_ns = 0;

	if (!monitor)
		return (int)error->status;
	if (!settings->root) {
		monitor_warm_up(monitor);
		due_ns = clock_now_ns(&system_clock) + MIN(settings->refresh_ns, RATE_INTERVAL_NS);
	}
	for (int left = MAX(settings->count, 1); left > 0; left--) {
		sleep_until(due_ns);
		due_ns = clock_now_ns(&system_clock) + settings->refresh_ns;
		const struct snapshot *snapshot = monitor_sample(monitor);

		print_snapshot(snapshot, settings);
		snapshot_release(snapshot);
		if (output_flush())
			break;
	}
	bool is_recorded = monitor_flush(monitor, error);

	monitor_close(monitor);
	return is_recorded ? STATUS_DONE : (int)error->status;
}

static int run_snapshot(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;

	return settings->replay ? print_recorded(settings, error) : print_sampled(settings, error);
}

const struct command snapshot_command = {
	.name = "snapshot",
	.usage = "[--json] [-n COUNT]",
	.summary = "Print the state of the node, as a table or as JSON.",
	.examples = {
		{ "snapshot",
		  "Print the GPUs, the processes and the latency once." },
		{ "snapshot --json -n 10 -d 0.5",
		  "Print ten snapshots, half a second apart, one a line." },
		{ "snapshot --replay recording.jsonl",
		  "Print the start of a recording." },
	},
	.options = "online offline latency slo window mqds delay record replay demo root config",
	.replays = true,
	.run = run_snapshot,
};
