// SPDX-License-Identifier: MIT
/* rig-agent: does in the guest what tests on the host ask for. See "run --channel". */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "operations.h"

static const struct {
	const char *name;
	int (*perform)(struct request *request, FILE *reply);
} operations[] = {
	{ "read", file_read },	 { "write", file_write },   { "list", file_list },
	{ "link", file_link },	 { "exists", file_exists }, { "mkdir", file_mkdir },
	{ "close", file_close }, { "start", child_start },  { "wait", child_wait },
	{ "kill", child_kill },
};

static int perform(struct request *request, FILE *reply)
{
	const char *name = message_text(request);

	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		if (strcmp(operations[i].name, name) == 0)
			return operations[i].perform(request, reply) ? errno : 0;
	return ENOSYS;
}

static void answer(struct request *request)
{
	char *bytes;
	size_t size;
	FILE *reply = open_memstream(&bytes, &size);

	if (!reply)
		err(1, "starting a reply");
	int error = perform(request, reply);

	if (ferror(reply) || fclose(reply))
		err(1, "ending a reply");
	message_reply(error, bytes, size);
	free(bytes);
}

int main(void)
{
	child_init();
	message_reply(0, "", 0); /* the guest is up */
	for (bool connected = true; connected;) {
		struct request request;

		child_reap_until_readable(STDIN_FILENO);
		connected = message_receive(&request);
		if (connected)
			answer(&request);
		free(request.bytes);
	}
	return 0;
}
