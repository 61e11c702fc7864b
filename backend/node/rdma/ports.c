#include "node/rdma/ports.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/rdma/counters.h"
#include "node/rdma/verbs_client.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/*
 * A port's info is read again this often, or sooner if its state changes. Opening a device costs
 * firmware commands.
 */
#define INFO_INTERVAL_NS (30 * NS_PER_S)

struct tracked_port {
	char device[NAME_MAX + 1];
	int number;
	/* The inode of its folder changes if the device is created again. */
	ino_t inode;
	char state[16];
	struct port_info info;
	bool has_addresses;
	int64_t info_due_ns;
	/* The device's index in netlink. It is unknown if netlink gives no counters. */
	struct opt_int device_index;
	struct port_counters counters;
};

/* The state of one call of ports_read(), which runs the verbs helper at most once. */
struct ports_pass {
	int64_t now_ns;
	bool wants_addresses, has_queried_verbs;
	struct verbs_ports verbs;
};

static int compare_ports(const void *left, const void *right)
{
	const struct tracked_port *one = left, *other = right;
	int by_device = strverscmp(one->device, other->device);

	return by_device ? by_device : COMPARE(one->number, other->number);
}

static void list_device(struct port_reader *ports, int class_fd, const char *device)
{
	DIR *folder = files_open_folder(class_fd, "%s/ports", device);
	uint32_t number;

	if (!folder)
		return;
	for (struct dirent *entry; (entry = files_next_numbered(folder, &number));) {
		struct tracked_port *port = ARRAY_PUSH(ports->known, ports->known_count);

		memcpy(port->device, device, strlen(device) + 1);
		port->number = (int)number;
		port->inode = entry->d_ino;
	}
	closedir(folder);
}

static void list_devices(struct port_reader *ports)
{
	DIR *folder = files_open_folder(ports->root_fd, RDMA_SYSFS);

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			list_device(ports, dirfd(folder), entry->d_name);
	closedir(folder);
	array_sort(ports->known, ports->known_count, sizeof(struct tracked_port), compare_ports);
}

/* The file holds a line like "4: ACTIVE". */
static void read_state(struct tracked_port *port, int port_fd)
{
	char text[64];
	char *colon =
		files_read(port_fd, text, sizeof(text), "state") > 0 ? strchr(text, ':') : NULL;

	text_format(port->state, sizeof(port->state), "%s", colon ? text_trim(colon + 1) : "");
}

static struct opt_int find_device_index(struct port_reader *ports, const char *name)
{
	struct nldev_reply listing = { 0 };
	struct opt_int index = { 0 };

	if (ports->is_live && netlink_dump(&ports->netlink, NLDEV_RES_GET, NULL, &listing))
		for_each(device, listing.devices, listing.device_count)
			if (text_equal(device->name, name))
				index = known_int(device->index);
	nldev_clear(&listing);
	return index;
}

/* Netlink gives all hardware counters in one call, even where a container's sysfs has none. */
static void read_counters(struct port_reader *ports, struct tracked_port *port, int port_fd,
			  int64_t now_ns)
{
	struct nldev_reply reply = { 0 };

	if (port->device_index.known &&
	    netlink_read_counters(&ports->netlink, (uint32_t)port->device_index.value,
				  (uint32_t)port->number, &reply)) {
		for_each(counter, reply.counters, reply.counter_count)
			counters_update(&port->counters, counter->name, counter->value, now_ns);
	} else {
		port->device_index.known = false;
		counters_read_hardware(&port->counters, port_fd, now_ns);
	}
	counters_read_standard(&port->counters, port_fd, now_ns);
	nldev_clear(&reply);
}

static void read_port_info(struct port_reader *ports, struct tracked_port *port, int port_fd,
			   struct ports_pass *pass)
{
	if (ports->is_live && pass->wants_addresses && !pass->has_queried_verbs) {
		pass->verbs = verbs_client_query_ports();
		pass->has_queried_verbs = true;
	}
	port->info = verbs_client_find_port(&pass->verbs, port->device, port->number);
	port_info_complete(&port->info, port_fd, pass->wants_addresses);
	port->has_addresses = pass->wants_addresses;
	port->device_index = find_device_index(ports, port->device);
	/*
	 * The helper opens every NIC, so all ports should fall due together. An early read of this
	 * port therefore leaves its schedule alone.
	 */
	if (pass->now_ns >= port->info_due_ns)
		port->info_due_ns = pass->now_ns + INFO_INTERVAL_NS;
}

/* Reads @port. @before is the same port in the last pass, or NULL; its history is taken over. */
static void refresh_port(struct port_reader *ports, struct tracked_port *port,
			 struct tracked_port *before, struct ports_pass *pass)
{
	int port_fd =
		files_open(ports->root_fd, RDMA_SYSFS "/%s/ports/%d", port->device, port->number);

	if (before && before->inode == port->inode) {
		*port = *before;
		before->counters = (struct port_counters){ 0 };
	}
	read_state(port, port_fd);
	if (!before || !text_equal(before->state, port->state) ||
	    pass->now_ns >= port->info_due_ns || (pass->wants_addresses && !port->has_addresses))
		read_port_info(ports, port, port_fd, pass);
	read_counters(ports, port, port_fd, pass->now_ns);
	files_close(&port_fd);
}

static void free_known_ports(struct port_reader *ports)
{
	for_each(port, ports->known, ports->known_count)
		counters_clear(&port->counters);
	free(ports->known);
}

static const char *text_if_any(struct arena *arena, const char *text)
{
	return text[0] ? arena_text(arena, text) : NULL;
}

static void publish_port(const struct tracked_port *port, struct ports_result *result)
{
	const struct port_info *info = &port->info;
	struct arena *arena = &result->arena;
	char gid[INET6_ADDRSTRLEN] = "";

	if (info->gid_index.known)
		inet_ntop(AF_INET6, &info->gid, gid, sizeof(gid));
	*ARENA_PUSH(arena, result->ports, result->port_count) = (struct rdma_port){
		.device = arena_text(arena, port->device),
		.port = port->number,
		.state = text_if_any(arena, port->state),
		.link_layer = text_if_any(arena, info->link_layer),
		.rate_gbps = info->rate_gbps,
		.mtu_bytes = info->mtu_bytes,
		.netdev = text_if_any(arena, info->netdev),
		.gid = text_if_any(arena, gid),
		.gid_index = info->gid_index,
	};
	counters_publish(&port->counters, arena, &result->ports[result->port_count - 1]);
}

struct ports_result ports_read(struct port_reader *ports, int64_t now_ns, bool wants_addresses)
{
	struct ports_pass pass = { .now_ns = now_ns, .wants_addresses = wants_addresses };
	struct ports_result result = { 0 };
	struct port_reader old = *ports;

	ports->known = NULL;
	ports->known_count = 0;
	list_devices(ports);
	for_each(port, ports->known, ports->known_count) {
		refresh_port(ports, port,
			     array_search(port, old.known, old.known_count, sizeof(*port),
					  compare_ports),
			     &pass);
		publish_port(port, &result);
	}
	free_known_ports(&old);
	free(pass.verbs.ports);
	return result;
}

void ports_close(struct port_reader *ports)
{
	free_known_ports(ports);
	netlink_close(&ports->netlink);
	files_close(&ports->root_fd);
}
