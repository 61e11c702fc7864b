/*
 * refresher COUNT looks for memory growth in a long session. It takes the demo and the console
 * through that many refreshes on a manual clock, with some holds and drawing, and prints its
 * resident KiB after each tenth of them.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../../unit/support/manual_clock.h"
#include "base/files.h"
#include "base/procfs.h"
#include "cli/options.h"
#include "qos/monitor.h"
#include "qos/text.h"
#include "screen/screen.h"

#define REFRESHES_PER_DRAWING 100
#define REFRESHES_PER_HOLD 1000
#define HELD_PROCESS 1

static void report_memory(int root_fd)
{
	uint64_t kib;

	if (!procfs_read_status(root_fd, getpid(), "VmRSS", 10, &kib))
		errx(1, "cannot read VmRSS");
	printf("%llu\n", (unsigned long long)kib);
}

int main(int argc, char **argv)
{
	int root_fd = files_open(AT_FDCWD, "/");
	struct canvas canvas = { 0 };
	struct manual_clock clock;
	struct settings settings;
	struct error error;
	int64_t count;

	if (argc != 2 || !text_to_int(argv[1], 10, INT32_MAX, &count))
		errx(2, "usage: refresher COUNT");
	manual_clock_init(&clock, 3600 * NS_PER_S);
	options_set_defaults(&settings);
	settings.demo = true;
	struct monitor *monitor = monitor_open(&settings, MONITOR_CONSOLE, &clock.clock, &error);
	struct console *console = console_new(&settings, (struct console_backend){ 0 }, views);

	for (int64_t refresh = 1; refresh <= count; refresh++) {
		clock.now_ns += NS_PER_S;
		screen_advance(console, clock.now_ns);
		console_set_snapshot(console, monitor_sample(monitor));
		if (refresh % REFRESHES_PER_HOLD == 0)
			monitor_act(
				monitor,
				&(struct action){
					ACTION_SUSPEND,
					.target = console->snapshot->processes[HELD_PROCESS].id });
		if (refresh % REFRESHES_PER_DRAWING == 0) {
			screen_handle_input(console, (struct input_event){ .key = INPUT_TAB });
			canvas_reset(&canvas, 160, 48, false);
			screen_draw(console, &canvas);
		}
		if (refresh % (count / 10) == 0)
			report_memory(root_fd);
	}
	monitor_close(monitor);
	return 0;
}
