#include "seizes.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#define EVENT "/sys/kernel/debug/tracing/events/syscalls/sys_enter_ptrace"
#define MAX_TARGETS 16384

void seizes_start_counting(void)
{
	int fd = open(EVENT "/trigger", O_WRONLY | O_CLOEXEC);

	if (fd < 0 ||
	    dprintf(fd, "hist:keys=pid:size=%d if request == %d", MAX_TARGETS, PTRACE_SEIZE) < 0)
		err(EXIT_FAILURE, EVENT);
	close(fd);
}

/* A line of the histogram reads "{ pid:       4711 } hitcount:          3". */
unsigned seizes_count(pid_t pid)
{
	FILE *histogram = fopen(EVENT "/hist", "re");
	char line[128], key[32];
	unsigned count = 0;

	if (!histogram)
		err(EXIT_FAILURE, EVENT);
	snprintf(key, sizeof(key), " %d } hitcount:", pid);
	while (fgets(line, sizeof(line), histogram)) {
		const char *found = strstr(line, key);

		if (strstr(line, "Dropped: ") && !strstr(line, "Dropped: 0"))
			errx(EXIT_FAILURE, "too many pids were seized to count; run fewer rounds");
		if (found)
			count = (unsigned)strtoul(found + strlen(key), NULL, 10);
	}
	fclose(histogram);
	return count;
}
