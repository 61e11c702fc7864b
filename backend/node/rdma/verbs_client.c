#include "node/rdma/verbs_client.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "base/helper_spawn.h"
#include "qos/memory.h"
#include "qos/text.h"

struct verbs_ports verbs_client_query_ports(void)
{
	char path[PATH_MAX], *arguments[] = { VERBS_PROGRAM, VERBS_PORTS_MODE, NULL };
	struct verbs_ports verbs = { 0 };
	struct verbs_port_message port;
	struct error ignored;
	int ends[2];
	pid_t child;

	if (!helper_path(VERBS_PROGRAM, path, &ignored) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return verbs;
	bool has_started = helper_spawn(path, arguments, &ends[1], 1, &child) == 0;

	files_close(&ends[1]);
	/* After an upgrade, the helper's messages may have another size. */
	while (has_started && recv(ends[0], &port, sizeof(port), MSG_TRUNC) == sizeof(port))
		*ARRAY_PUSH(verbs.ports, verbs.count) = port;
	files_close(&ends[0]);
	if (has_started)
		waitpid(child, NULL, 0);
	return verbs;
}

struct port_info verbs_client_find_port(const struct verbs_ports *verbs, const char *device,
					int number)
{
	for_each(port, verbs->ports, verbs->count)
		if (port->number == number && text_equal(port->device, device))
			return port->facts;
	return (struct port_info){ 0 };
}
