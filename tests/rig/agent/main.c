// SPDX-License-Identifier: MIT
/*
 * rig-agent runs in the guest and carries out requests from the Python tests on the host: it reads
 * and writes files and starts processes. tests/support/agent.py is the other end, and the two are
 * connected by "run --channel".
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "operations.h"

static const struct {
	const char *name;
	int (*run)(struct request *request, FILE *reply);
} operations[] = {
	{ "read", file_read },	 { "write", file_write },   { "list", file_list },
	{ "link", file_link },	 { "exists", file_exists }, { "mkdir", file_mkdir },
	{ "close", file_close }, { "start", child_start },  { "wait", child_wait },
	{ "kill", child_kill },
};

static int run_operation(struct request *request, FILE *reply)
{
	const char *name = message_text(request);

	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		if (strcmp(operations[i].name, name) == 0)
			return operations[i].run(request, reply) ? errno : 0;
	return ENOSYS;
}

static void handle_request(struct request *request)
{
	char *bytes;
	size_t size;
	FILE *reply = open_memstream(&bytes, &size);

	if (!reply)
		err(1, "starting a reply");
	int error = run_operation(request, reply);

	if (ferror(reply) || fclose(reply))
		err(1, "ending a reply");
	message_reply(error, bytes, size);
	free(bytes);
}

int main(void)
{
	child_init();
	message_reply(0, "", 0); /* This tells the host that the guest has booted. */
	for (bool connected = true; connected;) {
		struct request request;

		child_reap_until_readable(STDIN_FILENO);
		connected = message_receive(&request);
		if (connected)
			handle_request(&request);
		free(request.bytes);
	}
	return 0;
}
