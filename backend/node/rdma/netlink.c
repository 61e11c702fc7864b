#include "node/rdma/netlink.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <stdalign.h>

/* The kernel fills as much as the last read offered, up to this, and restarts its walk for each. */
#define DATAGRAM_BYTES 32768
#define REQUEST_BYTES 64

void netlink_close(struct netlink *netlink)
{
	if (netlink->socket)
		mnl_socket_close(netlink->socket);
	netlink->socket = NULL;
}

static bool open_socket(struct netlink *netlink)
{
	if (netlink->socket)
		return true;
	netlink->socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	return netlink->socket && mnl_socket_bind(netlink->socket, 0, MNL_SOCKET_AUTOPID) == 0;
}

/* libmnl fails a truncated read with ENOSPC. */
static bool receive_reply(struct netlink *netlink, struct nldev_reply *reply)
{
	alignas(struct nlmsghdr) char buffer[DATAGRAM_BYTES];

	while (!reply->is_done) {
		ssize_t length = mnl_socket_recvfrom(netlink->socket, buffer, sizeof(buffer));

		if (length >= 0)
			nldev_parse(reply, buffer, (size_t)length);
		else if (errno != EINTR)
			return false;
	}
	return true;
}

static bool send_and_receive(struct netlink *netlink, struct nlmsghdr *request,
			     struct nldev_reply *reply)
{
	request->nlmsg_seq = ++netlink->sequence;
	*reply = (struct nldev_reply){ .sequence = request->nlmsg_seq };
	if (!open_socket(netlink) ||
	    mnl_socket_sendto(netlink->socket, request, request->nlmsg_len) < 0 ||
	    !receive_reply(netlink, reply))
		reply->error = errno;
	/* The rest of an unfinished dump would block the next one. */
	if (reply->error)
		netlink_close(netlink);
	return !reply->error;
}

/* The request names no port, since that would hide the QPs in RESET. */
bool netlink_dump(struct netlink *netlink, enum nldev_command command,
		  const struct nldev_device *device, struct nldev_reply *reply)
{
	alignas(struct nlmsghdr) char buffer[REQUEST_BYTES] = { 0 };
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = (uint16_t)command;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	if (device)
		mnl_attr_put_u32(request, NLDEV_DEV_INDEX, device->index);
	if (command == NLDEV_RES_QP_GET)
		mnl_attr_put_u8(request, NLDEV_DRIVER_DETAILS, 1);
	return send_and_receive(netlink, request, reply);
}

/* A single reply has no NLMSG_DONE, so the acknowledgement ends it. */
bool netlink_read_counters(struct netlink *netlink, uint32_t device_index, uint32_t port,
			   struct nldev_reply *reply)
{
	alignas(struct nlmsghdr) char buffer[REQUEST_BYTES] = { 0 };
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = NLDEV_STAT_GET;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	mnl_attr_put_u32(request, NLDEV_DEV_INDEX, device_index);
	mnl_attr_put_u32(request, NLDEV_PORT_INDEX, port);
	return send_and_receive(netlink, request, reply);
}
