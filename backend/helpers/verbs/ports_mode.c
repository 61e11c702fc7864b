/*
 * In this mode the helper opens every RDMA device, sends what libibverbs says about each port to
 * its parent (node/rdma/verbs_client.c), and exits.
 */
#include <unistd.h>

#include "base/child.h"
#include "base/child_message.h"
#include "helpers/verbs/modes.h"
#include "helpers/verbs/port_query.h"
#include "node/rdma/verbs_client.h"
#include "qos/text.h"

/* This is shorter than the time for which `snapshot` waits for the ports. */
#define TIMEOUT_SECONDS 10

static void send_ports(struct ibv_context *context)
{
	struct ibv_device_attr device;

	if (ibv_query_device(context, &device) != 0)
		return;
	for (int number = 1; number <= device.phys_port_cnt; number++) {
		struct verbs_port_message port = { .number = number,
						   .facts = port_query(context, number) };

		text_format(port.device, sizeof(port.device), "%s",
			    ibv_get_device_name(context->device));
		child_message_send(CHILD_SOCKET_FD, &port, sizeof(port));
	}
}

int ports_mode_run(void)
{
	/* A plug-in can hang, and the parent may be gone by then, so SIGALRM ends us. */
	child_unblock_signals();
	alarm(TIMEOUT_SECONDS);
	struct ibv_device **devices = ibv_get_device_list(NULL);

	if (!devices)
		return STATUS_FAILED;
	for (struct ibv_device **device = devices; *device; device++) {
		struct ibv_context *context = ibv_open_device(*device);

		if (context) {
			send_ports(context);
			ibv_close_device(context);
		}
	}
	ibv_free_device_list(devices);
	return STATUS_DONE;
}
