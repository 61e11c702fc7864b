#include "rdma/port_facts.h"

#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "util/files.h"
#include "util/quiet.h"

/* Higher is likelier to reach another node. */
static int gid_rank(const struct in6_addr *gid)
{
	if (IN6_IS_ADDR_UNSPECIFIED(gid))
		return 0;
	if (IN6_IS_ADDR_V4MAPPED(gid))
		return 3;
	return IN6_IS_ADDR_LINKLOCAL(gid) ? 1 : 2;
}

/* Takes a RoCE v2 GID if it is the best so far. Its index says nothing about its kind. */
static bool offer_gid(struct port_facts *facts, const struct in6_addr *gid, uint32_t index)
{
	int gain = gid_rank(gid) - gid_rank(&facts->gid);

	if (gain < 0 || (gain == 0 && index >= facts->gid_index.value))
		return false;
	facts->gid = *gid;
	facts->gid_index = known_int(index);
	return true;
}

static void query_gids(struct port_facts *facts, struct ibv_context *context, int port, size_t room)
{
	struct ibv_gid_entry *entries = memory_alloc(room, sizeof(*entries));
	ssize_t count = ibv_query_gid_table(context, entries, room, 0);

	for_each(entry, entries, (size_t)MAX(count, 0)) {
		struct in6_addr gid;

		memcpy(&gid, entry->gid.raw, sizeof(gid));
		if (entry->port_num == (uint32_t)port && entry->gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    offer_gid(facts, &gid, entry->gid_index) &&
		    !if_indextoname(entry->ndev_ifindex, facts->netdev))
			facts->netdev[0] = '\0';
	}
	free(entries);
}

/* Unknown from 100 Gb/s a lane, since the 8-bit code stands for all faster lanes too. */
static struct opt_real rate_of(const struct ibv_port_attr *port)
{
	static const double lanes[] = { 1, 4, 8, 12, 2 }, gbps[] = { 2.5, 5, 10, 10, 14, 25, 50 };
	size_t width = (size_t)ffs(port->active_width), speed = (size_t)ffs(port->active_speed);

	if (!width || width > ARRAY_SIZE(lanes) || !speed || speed > ARRAY_SIZE(gbps))
		return (struct opt_real){ 0 };
	return known_real(lanes[width - 1] * gbps[speed - 1]);
}

static void query_port(struct port_facts *facts, struct ibv_context *context, int number)
{
	struct ibv_device_attr device;
	struct ibv_port_attr port;

	if (ibv_query_port(context, (uint8_t)number, &port) != 0)
		return;
	bool is_ethernet = port.link_layer == IBV_LINK_LAYER_ETHERNET;

	text_format(facts->link_layer, sizeof(facts->link_layer), "%s",
		    is_ethernet ? "Ethernet" : "InfiniBand");
	facts->rate_gbps = rate_of(&port);
	if (port.active_mtu >= IBV_MTU_256 && port.active_mtu <= IBV_MTU_4096)
		facts->mtu_bytes = known_int(128 << port.active_mtu);
	if (is_ethernet && port.gid_tbl_len > 0 && ibv_query_device(context, &device) == 0)
		query_gids(facts, context, number,
			   (size_t)port.gid_tbl_len * MAX(device.phys_port_cnt, 1U));
}

struct port_facts port_facts_query(struct ibv_context *context, int port)
{
	struct port_facts facts = { 0 };

	query_port(&facts, context, port);
	return facts;
}

/* The device is closed at once: with some drivers an open one cannot be removed. */
static void ask_verbs(struct port_facts *facts, const char *name, int port)
{
	quiet_begin();
	struct ibv_device **devices = ibv_get_device_list(NULL);

	for (struct ibv_device **device = devices; device && *device; device++) {
		bool is_wanted = text_equal(ibv_get_device_name(*device), name);
		struct ibv_context *context = is_wanted ? ibv_open_device(*device) : NULL;

		if (context) {
			query_port(facts, context, port);
			ibv_close_device(context);
		}
	}
	if (devices)
		ibv_free_device_list(devices);
	quiet_end();
}

/* Leaves @text empty on failure. */
static char *read_word(int folder_fd, char *text, size_t size, const char *path)
{
	char raw[64];

	if (files_read(folder_fd, raw, sizeof(raw), "%s", path) < 0)
		raw[0] = '\0';
	return text_format(text, size, "%s", text_trim(raw));
}

static void read_gids(struct port_facts *facts, int port_fd)
{
	DIR *folder = files_list(port_fd, "gids");
	char path[64], text[64];
	struct in6_addr gid;
	uint32_t index;

	if (!folder)
		return;
	while (files_next_numbered(folder, &index)) {
		text_format(path, sizeof(path), "gid_attrs/types/%u", index);
		if (!text_equal(read_word(port_fd, text, sizeof(text), path), "RoCE v2"))
			continue;
		text_format(path, sizeof(path), "gids/%u", index);
		if (inet_pton(AF_INET6, read_word(port_fd, text, sizeof(text), path), &gid) != 1 ||
		    !offer_gid(facts, &gid, index))
			continue;
		text_format(path, sizeof(path), "gid_attrs/ndevs/%u", index);
		read_word(port_fd, facts->netdev, sizeof(facts->netdev), path);
	}
	closedir(folder);
}

/* "100 Gb/sec (4X EDR)" */
static struct opt_real read_rate(int port_fd)
{
	char text[64];
	char *unit = strstr(read_word(port_fd, text, sizeof(text), "rate"), " Gb/sec");
	double gbps;

	if (!unit)
		return (struct opt_real){ 0 };
	*unit = '\0';
	return text_to_real(text, &gbps) && gbps > 0 ? known_real(gbps) : (struct opt_real){ 0 };
}

struct port_facts port_facts_read(int port_fd, const char *device, int port, bool is_live)
{
	struct port_facts facts = { 0 };

	if (is_live)
		ask_verbs(&facts, device, port);
	if (!facts.link_layer[0])
		read_word(port_fd, facts.link_layer, sizeof(facts.link_layer), "link_layer");
	if (!facts.rate_gbps.known)
		facts.rate_gbps = read_rate(port_fd);
	if (!facts.gid_index.known && text_equal(facts.link_layer, "Ethernet"))
		read_gids(&facts, port_fd);
	return facts;
}
