#include "helpers/verbs/local_port.h"

#include <errno.h>
#include <fcntl.h>

#include "base/arena.h"
#include "base/files.h"
#include "helpers/verbs/port_query.h"
#include "node/rdma/rdma_source.h"
#include "qos/text.h"

bool adapter_parse_name(struct adapter *adapter, const char *text, struct error *error)
{
	size_t length = strcspn(text, ":/");
	int64_t port = 0;

	if (!length || length >= sizeof(adapter->name) ||
	    (text[length] && !text_to_int(text + length + 1, 1, UINT8_MAX, &port)))
		return error_set(error, STATUS_USAGE,
				 "--device: \"%.80s\" is not NAME or NAME:PORT; ports count from 1",
				 text);
	text_format(adapter->name, sizeof(adapter->name), "%.*s", (int)length, text);
	adapter->port = (uint8_t)port;
	return true;
}

/* Asking libibverbs would load ib_core on a node that has no use for it. */
static bool has_any_device(struct error *error)
{
	struct arena arena = { 0 };
	int root_fd = files_open(AT_FDCWD, "/");
	const char *absence = rdma_source_why_absent(root_fd, true, &arena);
	bool is_present = !absence || error_set(error, STATUS_FAILED, "%s", absence);

	files_close(&root_fd);
	arena_clear(&arena);
	return is_present;
}

static bool find_active_port(struct adapter *adapter, const char *name, struct error *error)
{
	struct ibv_device_attr device = { 0 };

	ibv_query_device(adapter->context, &device);
	if (adapter->port > device.phys_port_cnt)
		return error_set(error, STATUS_FAILED, "%s has no port %d; `rdma link` lists them",
				 name, adapter->port);
	for (int port = 1; port <= device.phys_port_cnt; port++) {
		if ((!adapter->port || port == adapter->port) &&
		    ibv_query_port(adapter->context, (uint8_t)port, &adapter->attributes) == 0 &&
		    adapter->attributes.state == IBV_PORT_ACTIVE) {
			adapter->port = (uint8_t)port;
			return true;
		}
	}
	return error_set(error, STATUS_FAILED,
			 "the port of %s is not active; check `rdma link`, the cable, and the "
			 "netdev or subnet manager",
			 name);
}

static bool try_device(struct adapter *adapter, struct ibv_device *device, struct error *error)
{
	const char *name = ibv_get_device_name(device);

	if (adapter->name[0] && !text_equal(name, adapter->name))
		return false;
	adapter->context = ibv_open_device(device);
	if (!adapter->context)
		return error_set(error, STATUS_FAILED,
				 "cannot open %s: %s; this user needs /dev/infiniband/uverbs*",
				 name, strerror(errno));
	if (!find_active_port(adapter, name, error)) {
		adapter_close(adapter);
		return false;
	}
	text_format(adapter->name, sizeof(adapter->name), "%s", name);
	return true;
}

static bool open_device(struct adapter *adapter, struct error *error)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct error last;

	if (devices && devices[0])
		error_set(&last, STATUS_FAILED,
			  "there is no RDMA device %s; `rdma link` lists them", adapter->name);
	else
		error_set(&last, STATUS_FAILED,
			  "libibverbs can use no device; install the NIC's provider "
			  "(ibverbs-providers), load ib_uverbs, and check /dev/infiniband");
	for (struct ibv_device **device = devices; device && *device; device++)
		if (try_device(adapter, *device, &last))
			break;
	if (devices)
		ibv_free_device_list(devices);
	if (!adapter->context)
		*error = last;
	return adapter->context != NULL;
}

static bool choose_gid(struct adapter *adapter, int index, struct error *error)
{
	union ibv_gid gid = { 0 };

	if (index < 0 && adapter_is_ethernet(adapter)) {
		struct port_facts facts = port_query(adapter->context, adapter->port);

		adapter->gid = facts.gid;
		adapter->gid_index = facts.gid_index;
		return facts.gid_index.known ||
		       error_set(error, STATUS_FAILED,
				 "%s has no RoCE v2 GID; give its netdev an IP address, or choose "
				 "another GID with --gid-index",
				 adapter->name);
	}
	index = index < 0 ? 0 : index;
	ibv_query_gid(adapter->context, adapter->port, index, &gid);
	memcpy(&adapter->gid, gid.raw, sizeof(adapter->gid));
	if (IN6_IS_ADDR_UNSPECIFIED(&adapter->gid))
		return error_set(error, STATUS_FAILED,
				 "%s has no GID at index %d; `ibv_devinfo -v` lists them",
				 adapter->name, index);
	adapter->gid_index = known_int(index);
	return true;
}

bool adapter_open(struct adapter *adapter, int gid_index, struct error *error)
{
	return has_any_device(error) && open_device(adapter, error) &&
	       choose_gid(adapter, gid_index, error);
}

void adapter_close(struct adapter *adapter)
{
	if (adapter->context)
		ibv_close_device(adapter->context);
	adapter->context = NULL;
}
