#include "helpers/verbs/port_query.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* Offers each RoCE v2 GID of the port to @info, which keeps the best, and names its netdev. */
static void query_gids(struct port_info *info, struct ibv_context *context, int port,
		       size_t capacity)
{
	struct ibv_gid_entry *entries = memory_alloc(capacity, sizeof(*entries));
	ssize_t count = ibv_query_gid_table(context, entries, capacity, 0);

	for_each(entry, entries, (size_t)MAX(count, 0)) {
		struct in6_addr gid;

		memcpy(&gid, entry->gid.raw, sizeof(gid));
		if (entry->port_num == (uint32_t)port && entry->gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    port_info_offer_gid(info, &gid, entry->gid_index) &&
		    !if_indextoname(entry->ndev_ifindex, info->netdev))
			info->netdev[0] = '\0';
	}
	free(entries);
}

/*
 * The width and the speed are each coded as one bit. From 100 Gb/s a lane the rate is left unknown,
 * because the 8-bit speed code then stands for all faster lanes too.
 */
static struct opt_real decode_rate(const struct ibv_port_attr *port)
{
	static const double lanes[] = { 1, 4, 8, 12, 2 }, gbps[] = { 2.5, 5, 10, 10, 14, 25, 50 };
	size_t width = (size_t)ffs(port->active_width), speed = (size_t)ffs(port->active_speed);

	if (!width || width > ARRAY_SIZE(lanes) || !speed || speed > ARRAY_SIZE(gbps))
		return (struct opt_real){ 0 };
	return known_real(lanes[width - 1] * gbps[speed - 1]);
}

static void query_port(struct port_info *info, struct ibv_context *context, int number)
{
	struct ibv_device_attr device;
	struct ibv_port_attr port;

	if (ibv_query_port(context, (uint8_t)number, &port) != 0)
		return;
	bool is_ethernet = port.link_layer == IBV_LINK_LAYER_ETHERNET;

	text_format(info->link_layer, sizeof(info->link_layer), "%s",
		    is_ethernet ? "Ethernet" : "InfiniBand");
	info->rate_gbps = decode_rate(&port);
	if (port.active_mtu >= IBV_MTU_256 && port.active_mtu <= IBV_MTU_4096)
		info->mtu_bytes = known_int(128 << port.active_mtu);
	if (is_ethernet && port.gid_tbl_len > 0 && ibv_query_device(context, &device) == 0)
		query_gids(info, context, number,
			   (size_t)port.gid_tbl_len * MAX(device.phys_port_cnt, 1U));
}

struct port_info port_query(struct ibv_context *context, int port)
{
	struct port_info info = { 0 };

	query_port(&info, context, port);
	return info;
}
