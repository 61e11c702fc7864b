#include "gfx11.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "claimant.h"
#include "qos/text.h"
#include "verdict.h"

#define KFD_DEBUGFS "/sys/kernel/debug/kfd"
/* An MQD is dumped eight words to a line, so word 23, the first CU mask, ends the third line. */
#define MASK_LINE "00000040:"
#define FULL_MASK " ffffffff\n"

static bool has_all_compute_units(struct round *round, struct rank *rank)
{
	FILE *mqds = fopen(KFD_DEBUGFS "/mqds", "re");
	char line[128], heading[32];
	bool is_ours = false, is_found = false;

	(void)round;
	if (!mqds)
		err(EXIT_FAILURE, KFD_DEBUGFS "/mqds");
	snprintf(heading, sizeof(heading), "Process %d ", rank->process.pid);
	while (!is_found && fgets(line, sizeof(line), mqds)) {
		if (text_after(line, "Process "))
			is_ours = text_after(line, heading);
		is_found = is_ours && strstr(line, MASK_LINE);
	}
	fclose(mqds);
	return is_found && strstr(line, FULL_MASK);
}

void gfx11_check_compute_units(struct round *round)
{
	if (round->has_request)
		claimant_toggle(round);
	verdict_await(round, &round->ranks[0], has_all_compute_units, VERDICT_DISTURBED,
		      "a governed job runs on half of its compute units");
}

int gfx11_watch_rls(void)
{
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (fd < 0 || inotify_add_watch(fd, KFD_DEBUGFS "/rls", IN_ACCESS) < 0)
		err(EXIT_FAILURE, "watching " KFD_DEBUGFS "/rls");
	return fd;
}

bool gfx11_was_rls_read(int watch_fd)
{
	struct inotify_event event;
	bool was_read = false;

	while (read(watch_fd, &event, sizeof(event)) > 0)
		was_read = true;
	return was_read;
}
