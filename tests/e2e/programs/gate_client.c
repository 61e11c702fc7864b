/*
 * Drives the C gate client for test_gate_clients.py, with one "VERB COUNT" per input line.
 * gate_client.py accepts the same lines. The test also compiles this file as C++.
 */
#include "gputop_qos_gate.h"

#include <sys/wait.h>

#define THREADS 4
#define FORKS 10

static struct gputop_qos_gate gate;
static int count;

static void *stream(void *unused)
{
	for (int i = 0; i < count; i++) {
		errno = EDOM;
		uint64_t id = gputop_qos_gate_begin(&gate);

		gputop_qos_gate_first(&gate, id);
		gputop_qos_gate_token(&gate, id);
		gputop_qos_gate_end(&gate, id);
		if (errno != EDOM)
			abort();
	}
	return unused;
}

static void fork_and_end(uint64_t inherited)
{
	int status;

	if (fork() == 0) {
		gputop_qos_gate_end(&gate, inherited);
		gputop_qos_gate_close(&gate);
		_exit(0);
	}
	if (wait(&status) < 0 || status)
		abort();
}

static void stream_in_threads(uint64_t kept)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, stream, NULL);
	for (int i = 0; i < FORKS; i++)
		fork_and_end(kept);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

int main(void)
{
	uint64_t kept = 0;
	char verb[16];

	gputop_qos_gate_open(&gate, NULL);
	while (scanf("%15s %d", verb, &count) == 2) {
		if (strcmp(verb, "begin") == 0)
			kept = gputop_qos_gate_begin(&gate);
		else if (strcmp(verb, "renew") == 0)
			gputop_qos_gate_renew(&gate, kept);
		else if (strcmp(verb, "end") == 0)
			gputop_qos_gate_end(&gate, kept);
		else if (strcmp(verb, "stream") == 0)
			stream(NULL);
		else if (strcmp(verb, "threads") == 0)
			stream_in_threads(kept);
		else if (fork() != 0) /* The child reads the remaining lines. */
			return wait(NULL) < 0;
		puts("done");
		fflush(stdout);
	}
	gputop_qos_gate_close(&gate);
	return 0;
}
