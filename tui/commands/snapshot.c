#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "console/plain.h"
#include "qos/memory.h"
#include "qos/monitor.h"

/* Between the unprinted sample that rates start from and the first printed one. */
#define RATE_INTERVAL_NS (500 * NS_PER_MS)

static void sleep_until(int64_t deadline_ns)
{
	while (clock_now_ns(&system_clock) < deadline_ns)
		poll(NULL, 0, clock_timeout_ms(&system_clock, deadline_ns));
}

static void print(const struct snapshot *snapshot, const struct settings *settings)
{
	if (!settings->json) {
		plain_print(snapshot, stdout);
		if (settings->count > 1)
			putchar('\n');
		return;
	}
	char *json = snapshot_to_json(snapshot, settings->command_lines);

	puts(json);
	free(json);
}

static int run(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;
	struct monitor *monitor = monitor_open(settings, MONITOR_REPORT, &system_clock, error);
	int64_t due_ns = 0;

	if (!monitor)
		return (int)error->status;
	if (!settings->root) {
		snapshot_release(monitor_sample(monitor));
		due_ns = clock_now_ns(&system_clock) + MIN(settings->refresh_ns, RATE_INTERVAL_NS);
	}
	for (int left = MAX(settings->count, 1); left > 0; left--) {
		sleep_until(due_ns);
		due_ns = clock_now_ns(&system_clock) + settings->refresh_ns;
		const struct snapshot *snapshot = monitor_sample(monitor);

		print(snapshot, settings);
		snapshot_release(snapshot);
		if (fflush(stdout) != 0)
			break;
	}
	monitor_close(monitor);
	return STATUS_DONE;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.usage = "[--json] [-n COUNT]",
	.summary = "Print the state of the node, as a table or as JSON.",
	.run = run,
};
