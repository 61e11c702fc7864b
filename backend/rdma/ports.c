#include "rdma/ports.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "rdma/port_facts.h"
#include "util/files.h"

/* Opening a device costs firmware commands, so only a change of state brings this forward. */
#define FACTS_LIFE_NS (30 * NS_PER_S)

struct port {
	char device[NAME_MAX + 1];
	int number;
	ino_t inode; /* tells a device that was created again */
	char state[16];
	struct port_facts facts;
	int64_t facts_due_ns;
};

static int compare_ports(const void *left, const void *right)
{
	const struct port *one = left, *other = right;
	int by_device = strverscmp(one->device, other->device);

	return by_device ? by_device : COMPARE(one->number, other->number);
}

static void list_device(struct ports *ports, int class_fd, const char *device)
{
	DIR *folder = files_list(class_fd, "%s/ports", device);
	uint32_t number;

	if (!folder)
		return;
	for (struct dirent *entry; (entry = files_next_numbered(folder, &number));) {
		struct port *port = ARRAY_PUSH(ports->known, ports->known_count);

		memcpy(port->device, device, strlen(device) + 1);
		port->number = (int)number;
		port->inode = entry->d_ino;
	}
	closedir(folder);
}

static void list_devices(struct ports *ports)
{
	DIR *folder = files_list(ports->root_fd, RDMA_SYSFS);

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			list_device(ports, dirfd(folder), entry->d_name);
	closedir(folder);
	array_sort(ports->known, ports->known_count, sizeof(struct port), compare_ports);
}

/* "4: ACTIVE" */
static void read_state(struct port *port, int port_fd)
{
	char text[64];
	char *colon =
		files_read(port_fd, text, sizeof(text), "state") > 0 ? strchr(text, ':') : NULL;

	if (colon)
		text_format(port->state, sizeof(port->state), "%s", text_trim(colon + 1));
}

static void refresh(const struct ports *ports, struct port *port, const struct port *before,
		    int64_t now_ns)
{
	int port_fd =
		files_open(ports->root_fd, RDMA_SYSFS "/%s/ports/%d", port->device, port->number);

	read_state(port, port_fd);
	if (before && before->inode == port->inode && text_equal(before->state, port->state) &&
	    now_ns < before->facts_due_ns) {
		*port = *before;
	} else {
		port->facts = port_facts_read(port_fd, port->device, port->number, ports->is_live);
		port->facts_due_ns = now_ns + FACTS_LIFE_NS;
	}
	files_close(&port_fd);
}

static const char *text_if_any(struct arena *arena, const char *text)
{
	return text[0] ? arena_text(arena, text) : NULL;
}

static void publish(const struct port *port, struct ports_result *result)
{
	const struct port_facts *facts = &port->facts;
	struct arena *arena = &result->arena;
	char gid[INET6_ADDRSTRLEN] = "";

	if (facts->gid_index.known)
		inet_ntop(AF_INET6, &facts->gid, gid, sizeof(gid));
	*ARENA_PUSH(arena, result->ports, result->port_count) = (struct rdma_port){
		.device = arena_text(arena, port->device),
		.port = port->number,
		.state = text_if_any(arena, port->state),
		.link_layer = text_if_any(arena, facts->link_layer),
		.rate_gbps = facts->rate_gbps,
		.mtu_bytes = facts->mtu_bytes,
		.netdev = text_if_any(arena, facts->netdev),
		.gid = text_if_any(arena, gid),
		.gid_index = facts->gid_index,
	};
}

struct ports_result ports_read(struct ports *ports, int64_t now_ns)
{
	struct ports_result result = { 0 };
	struct ports old = *ports;

	ports->known = NULL;
	ports->known_count = 0;
	list_devices(ports);
	for_each(port, ports->known, ports->known_count) {
		refresh(ports, port,
			array_search(port, old.known, old.known_count, sizeof(*port),
				     compare_ports),
			now_ns);
		publish(port, &result);
	}
	free(old.known);
	return result;
}

void ports_close(struct ports *ports)
{
	free(ports->known);
	files_close(&ports->root_fd);
}
