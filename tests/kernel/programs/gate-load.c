/*
 * Generates load for the gate's benchmarks.
 *   gate-load begins SOCKET COUNT   makes COUNT requests, and prints the time before each, in ns
 *   gate-load floor COUNT           prints how long, in ns, each of COUNT messages takes through
 *                                   two bare processes: the least that gate and holder could take
 */
#include <err.h>
#include <poll.h>
#include <sys/wait.h>

#include "gputop_qos_gate.h"
#include "qos/clock.h"
#include "qos/text.h"

/* The requests are slow enough that the governor's limit on toggles delays none. */
#define REQUEST_MS 5
#define PAUSE_MS 20

static void send_begins(const char *path, int64_t count)
{
	static struct gputop_qos_gate gate;

	gputop_qos_gate_open(&gate, path);
	while (count--) {
		poll(NULL, 0, PAUSE_MS);
		int64_t begin_ns = clock_now_ns(&system_clock);
		uint64_t id = gputop_qos_gate_begin(&gate);

		poll(NULL, 0, REQUEST_MS);
		gputop_qos_gate_end(&gate, id);
		printf("%" PRId64 "\n", begin_ns);
	}
}

/*
 * Forks a process that forwards each timestamp to @next_fd or, if that is -1, prints its age.
 * Returns the socket that leads to that process.
 */
static int start_relay(int next_fd)
{
	int pair[2];
	int64_t sent_ns;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		err(1, "socketpair");
	bool is_child = fork() == 0;

	close(pair[is_child]);
	if (!is_child)
		return pair[1];
	while (poll(&(struct pollfd){ pair[0], POLLIN, 0 }, 1, -1) > 0 &&
	       recv(pair[0], &sent_ns, sizeof(sent_ns), 0) > 0) {
		if (next_fd >= 0)
			send(next_fd, &sent_ns, sizeof(sent_ns), 0);
		else
			printf("%" PRId64 "\n", clock_now_ns(&system_clock) - sent_ns);
	}
	exit(0);
}

static void time_relay(int64_t count)
{
	int last_fd = start_relay(-1), first_fd = start_relay(last_fd);

	close(last_fd);
	while (count--) {
		poll(NULL, 0, PAUSE_MS);
		int64_t now_ns = clock_now_ns(&system_clock);

		send(first_fd, &now_ns, sizeof(now_ns), 0);
	}
	close(first_fd);
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	int64_t count;

	if (argc < 3 || !text_to_int(argv[argc - 1], 1, INT32_MAX, &count))
		errx(2, "usage: gate-load begins SOCKET COUNT | floor COUNT");
	if (text_equal(argv[1], "begins"))
		send_begins(argv[2], count);
	else
		time_relay(count);
	return 0;
}
