/*
 * signal-timer PID FIFO: sends gpu-job the signal to which it replies with a dot, and waits for
 * that dot on the FIFO that is the job's output. It prints the nanoseconds of each round trip.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "qos/clock.h"

#define ROUND_TRIPS 2000

int main(int argc, char **argv)
{
	int fd = argc == 3 ? open(argv[2], O_RDONLY | O_CLOEXEC) : -1;
	char dot;

	if (fd < 0)
		errx(2, "usage: signal-timer PID FIFO");
	for (int i = 0; i < ROUND_TRIPS; i++) {
		int64_t start_ns = clock_now_ns(&system_clock);

		if (kill((pid_t)strtol(argv[1], NULL, 10), SIGRTMIN) || read(fd, &dot, 1) != 1)
			err(1, "round trip %d", i);
		printf("%" PRId64 "\n", clock_now_ns(&system_clock) - start_ns);
	}
	return 0;
}
