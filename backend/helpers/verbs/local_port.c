#include "helpers/verbs/local_port.h"

#include <errno.h>
#include <fcntl.h>

#include "base/arena.h"
#include "base/files.h"
#include "helpers/verbs/port_query.h"
#include "node/rdma/rdma_source.h"
#include "qos/text.h"

bool local_port_parse_name(struct local_port *local, const char *text, struct error *error)
{
	size_t length = strcspn(text, ":/");
	int64_t port = 0;

	if (!length || length >= sizeof(local->name) ||
	    (text[length] && !text_to_int(text + length + 1, 1, UINT8_MAX, &port)))
		return error_set(error, STATUS_USAGE,
				 "--device: \"%.80s\" is not NAME or NAME:PORT; ports count from 1",
				 text);
	text_format(local->name, sizeof(local->name), "%.*s", (int)length, text);
	local->port = (uint8_t)port;
	return true;
}

/* This looks in sysfs, because asking libibverbs would load ib_core on a node without RDMA. */
static bool check_device_exists(struct error *error)
{
	struct arena arena = { 0 };
	int root_fd = files_open(AT_FDCWD, "/");
	const char *absence = rdma_source_absence_reason(root_fd, true, &arena);
	bool is_present = !absence || error_set(error, STATUS_FAILED, "%s", absence);

	files_close(&root_fd);
	arena_clear(&arena);
	return is_present;
}

static bool find_active_port(struct local_port *local, const char *name, struct error *error)
{
	struct ibv_device_attr device = { 0 };

	ibv_query_device(local->context, &device);
	if (local->port > device.phys_port_cnt)
		return error_set(error, STATUS_FAILED, "%s has no port %d; `rdma link` lists them",
				 name, local->port);
	for (int port = 1; port <= device.phys_port_cnt; port++) {
		if ((!local->port || port == local->port) &&
		    ibv_query_port(local->context, (uint8_t)port, &local->attributes) == 0 &&
		    local->attributes.state == IBV_PORT_ACTIVE) {
			local->port = (uint8_t)port;
			return true;
		}
	}
	return error_set(error, STATUS_FAILED,
			 "the port of %s is not active; check `rdma link`, the cable, and the "
			 "netdev or subnet manager",
			 name);
}

static bool try_open_device(struct local_port *local, struct ibv_device *device,
			    struct error *error)
{
	const char *name = ibv_get_device_name(device);

	if (local->name[0] && !text_equal(name, local->name))
		return false;
	local->context = ibv_open_device(device);
	if (!local->context)
		return error_set(error, STATUS_FAILED,
				 "cannot open %s: %s; this user needs /dev/infiniband/uverbs*",
				 name, strerror(errno));
	if (!find_active_port(local, name, error)) {
		local_port_close(local);
		return false;
	}
	text_format(local->name, sizeof(local->name), "%s", name);
	return true;
}

/* If no device will do, the error is that of the last one that was tried. */
static bool open_device(struct local_port *local, struct error *error)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct error last_error;

	if (devices && devices[0])
		error_set(&last_error, STATUS_FAILED,
			  "there is no RDMA device %s; `rdma link` lists them", local->name);
	else
		error_set(&last_error, STATUS_FAILED,
			  "libibverbs can use no device; install the NIC's provider "
			  "(ibverbs-providers), load ib_uverbs, and check /dev/infiniband");
	for (struct ibv_device **device = devices; device && *device; device++)
		if (try_open_device(local, *device, &last_error))
			break;
	if (devices)
		ibv_free_device_list(devices);
	if (!local->context)
		*error = last_error;
	return local->context != NULL;
}

static bool choose_gid(struct local_port *local, int index, struct error *error)
{
	union ibv_gid gid = { 0 };

	if (index < 0 && local_port_is_ethernet(local)) {
		struct port_info info = port_query(local->context, local->port);

		local->gid = info.gid;
		local->gid_index = info.gid_index;
		return info.gid_index.known ||
		       error_set(error, STATUS_FAILED,
				 "%s has no RoCE v2 GID; give its netdev an IP address, or choose "
				 "another GID with --gid-index",
				 local->name);
	}
	index = index < 0 ? 0 : index;
	ibv_query_gid(local->context, local->port, index, &gid);
	memcpy(&local->gid, gid.raw, sizeof(local->gid));
	if (IN6_IS_ADDR_UNSPECIFIED(&local->gid))
		return error_set(error, STATUS_FAILED,
				 "%s has no GID at index %d; `ibv_devinfo -v` lists them",
				 local->name, index);
	local->gid_index = known_int(index);
	return true;
}

bool local_port_open(struct local_port *local, int gid_index, struct error *error)
{
	return check_device_exists(error) && open_device(local, error) &&
	       choose_gid(local, gid_index, error);
}

void local_port_close(struct local_port *local)
{
	if (local->context)
		ibv_close_device(local->context);
	local->context = NULL;
}
