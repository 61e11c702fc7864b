/* plain-tracer PID stands in for a debugger: it traces that process until it is killed. */
#include <limits.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "qos/text.h"

int main(int argc, char **argv)
{
	int64_t pid;

	if (argc != 2 || !text_to_int(argv[1], 1, INT_MAX, &pid)) {
		fputs("usage: plain-tracer PID\n", stderr);
		return 2;
	}
	if (ptrace(PTRACE_SEIZE, (pid_t)pid, NULL, NULL)) {
		perror("plain-tracer");
		return 1;
	}
	puts("attached");
	fflush(stdout);
	pause();
	return 0;
}
