#include "node/rdma/qp_dump.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "snapshot/draft.h"

static void free_tables(struct qp_dump *dump)
{
	for_each(table, dump->tables, dump->table_count)
		free(table->qps);
	free(dump->tables);
	dump->tables = NULL;
	dump->table_count = 0;
}

static void update_device_list(struct qp_dump *dump, const struct nldev_reply *listing)
{
	struct qp_table *tables = NULL;
	size_t count = 0;

	for_each(device, listing->devices, listing->device_count) {
		struct qp_table *table = ARRAY_PUSH(tables, count);

		for_each(old, dump->tables, dump->table_count) {
			if (old->device.index == device->index && old->qps) {
				*table = *old;
				old->qps = NULL;
			}
		}
		table->device = *device;
	}
	free_tables(dump);
	dump->tables = tables;
	dump->table_count = count;
}

static void set_problem(struct qp_dump_result *result, const char *subject, int error)
{
	if (error == E2BIG)
		result->problem = arena_format(&result->arena,
					       "there are more QPs than the limit of %d; "
					       "`rdma resource` shows which device has them",
					       LIMIT_QPS);
	else
		result->problem = arena_format(&result->arena,
					       "cannot list the QPs of %s over netlink: %s; "
					       "see whether `rdma resource show qp` can",
					       subject, strerror(error));
}

/* After a failure the table keeps what it had. */
static void dump_device(struct qp_dump *dump, struct qp_table *table, struct qp_dump_result *result)
{
	struct qp_owner_finder owners = {
		.root_fd = dump->root_fd,
		.netlink = &dump->netlink,
		.device = &table->device,
	};
	struct nldev_reply reply;

	if (netlink_dump(&dump->netlink, NLDEV_RES_QP_GET, &table->device, &reply))
		qp_table_update(table, &reply, &owners);
	else
		set_problem(result, table->device.name, reply.error);
	qp_owner_finder_clear(&owners);
	nldev_clear(&reply);
}

static bool is_past_limit(const struct nldev_reply *listing)
{
	uint64_t total = 0;

	for_each(device, listing->devices, listing->device_count)
		total += MIN(device->qp_count, LIMIT_QPS + 1);
	return total > LIMIT_QPS;
}

/* The summary lists the devices, and counts their QPs without asking the firmware. */
static void dump_devices(struct qp_dump *dump, struct qp_dump_result *result)
{
	struct nldev_reply listing;

	if (!netlink_dump(&dump->netlink, NLDEV_RES_GET, NULL, &listing)) {
		set_problem(result, "this node", listing.error);
	} else if (is_past_limit(&listing)) {
		set_problem(result, "this node", E2BIG);
		free_tables(dump);
	} else {
		update_device_list(dump, &listing);
		for_each(table, dump->tables, dump->table_count)
			dump_device(dump, table, result);
	}
	nldev_clear(&listing);
}

static void publish_qps(struct qp_table *table, struct qp_dump_result *result)
{
	struct arena *arena = &result->arena;
	const char *device = arena_text(arena, table->device.name);

	for_each(tracked, table->qps, table->qp_count) {
		const struct nldev_qp *seen = &tracked->seen;
		struct qp qp = {
			.device = device,
			.port = { seen->port != 0, seen->port },
			.lqpn = seen->lqpn,
			.rqpn = seen->rqpn,
			.type = seen->type,
			.state = seen->state,
			.pid = { tracked->process != 0, tracked->process },
			.kernel_owner = seen->kernel_owner[0]
						? arena_text(arena, seen->kernel_owner)
						: NULL,
			.moved = tracked->moved,
		};

		result->all.qps[result->all.qp_count++] = qp;
		if (tracked->has_failed)
			*ARENA_PUSH(arena, result->failed.qps, result->failed.qp_count) = qp;
		tracked->has_failed = false;
	}
}

static void add_owner_names(int root_fd, struct arena *arena, struct rdma *rdma)
{
	int64_t last = 0;

	for_each(qp, rdma->qps, rdma->qp_count) {
		struct procfs_stat stat;

		if (qp->pid.value == last)
			continue;
		last = qp->pid.value;
		bool succeeded = procfs_read_stat(root_fd, (pid_t)last, &stat);

		*ARENA_PUSH(arena, rdma->owners, rdma->owner_count) =
			(struct qp_owner){ last, succeeded ? arena_text(arena, stat.name) : NULL };
	}
}

struct qp_dump_result qp_dump_run(struct qp_dump *dump)
{
	struct qp_dump_result result = { 0 };
	int64_t began_ns = clock_now_ns(&system_clock);
	size_t total = 0;

	dump_devices(dump, &result);
	for_each(table, dump->tables, dump->table_count)
		total += table->qp_count;
	result.all.qps = arena_array(&result.arena, total, sizeof(struct qp));
	for_each(table, dump->tables, dump->table_count)
		publish_qps(table, &result);
	draft_sort_qps(&result.all);
	draft_sort_qps(&result.failed);
	add_owner_names(dump->root_fd, &result.arena, &result.all);
	result.duration_ns = clock_now_ns(&system_clock) - began_ns;
	return result;
}

void qp_dump_close(struct qp_dump *dump)
{
	free_tables(dump);
	netlink_close(&dump->netlink);
	files_close(&dump->root_fd);
}
