#include "node/rdma/verbs_client.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "base/helper_spawn.h"
#include "qos/memory.h"
#include "qos/text.h"

struct survey survey_take(void)
{
	char path[PATH_MAX], *arguments[] = { VERBS_PROGRAM, SURVEY_MODE, NULL };
	struct survey survey = { 0 };
	struct surveyed_port port;
	struct error ignored;
	int ends[2];
	pid_t child;

	if (!helper_path(VERBS_PROGRAM, path, &ignored) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return survey;
	bool has_started = helper_spawn(path, arguments, &ends[1], 1, &child) == 0;

	files_close(&ends[1]);
	/* After an upgrade, the helper's messages may have another size. */
	while (has_started && recv(ends[0], &port, sizeof(port), MSG_TRUNC) == sizeof(port))
		*ARRAY_PUSH(survey.ports, survey.count) = port;
	files_close(&ends[0]);
	if (has_started)
		waitpid(child, NULL, 0);
	return survey;
}

struct port_facts survey_find(const struct survey *survey, const char *device, int number)
{
	for_each(port, survey->ports, survey->count)
		if (port->number == number && text_equal(port->device, device))
			return port->facts;
	return (struct port_facts){ 0 };
}
