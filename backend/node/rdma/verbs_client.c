#include "node/rdma/verbs_client.h"

#include "base/child.h"
#include "base/child_message.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

#define EXIT_TIMEOUT_NS NS_PER_S

struct verbs_ports verbs_client_query_ports(void)
{
	const struct child_options options = { .program = VERBS_PROGRAM,
					       .arguments = { VERBS_PORTS_MODE } };
	struct verbs_ports verbs = { 0 };
	struct verbs_port_message port;
	struct error ignored;
	struct child helper;

	if (!child_start(&helper, &options, &ignored))
		return verbs;
	/* The helper limits its own time. While it is stuck in a driver, we start no second one. */
	while (child_message_receive(helper.fd, &port, sizeof(port), TIME_NEVER, -1) ==
	       sizeof(port))
		*ARRAY_PUSH(verbs.ports, verbs.count) = port;
	child_stop(&helper, EXIT_TIMEOUT_NS);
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
