#include "node/rdma/qp_owner.h"

#include "base/procfs.h"
#include "qos/memory.h"

pid_t qp_owner_of_thread(struct qp_owner_finder *owners, uint32_t thread)
{
	struct thread_owner *slot = &owners->cache[thread % QP_OWNER_CACHE_SLOTS];
	uint64_t process;

	if (thread == 0)
		return 0;
	if (slot->thread != thread) {
		bool lives =
			procfs_read_status(owners->root_fd, (pid_t)thread, "Tgid", 10, &process);

		*slot = (struct thread_owner){ thread, lives ? (pid_t)process : 0 };
	}
	return slot->process;
}

static int compare_parents(const void *one, const void *other)
{
	return COMPARE(((const struct nldev_parent *)one)->number,
		       ((const struct nldev_parent *)other)->number);
}

/* A table is dumped only once a QP needs it. If that fails, owners stay unknown. */
static const struct nldev_parent *find_parent(struct qp_owner_finder *owners,
					      struct qp_parent_table *table,
					      enum nldev_command command, struct opt_int number)
{
	struct nldev_parent key = { .number = (uint32_t)number.value };
	struct nldev_reply *reply = &table->reply;

	if (!number.known)
		return NULL;
	if (!table->is_fetched) {
		table->is_fetched = true;
		netlink_dump(owners->netlink, command, owners->device, reply);
		array_sort(reply->parents, reply->parent_count, sizeof(key), compare_parents);
	}
	return array_search(&key, reply->parents, reply->parent_count, sizeof(key),
			    compare_parents);
}

pid_t qp_owner_find(struct qp_owner_finder *owners, const struct nldev_qp *qp)
{
	pid_t process = qp_owner_of_thread(owners, qp->thread);

	if (process || qp->kernel_owner[0])
		return process;
	const struct nldev_parent *domain =
		find_parent(owners, &owners->domains, NLDEV_RES_PD_GET, qp->pdn);

	if (!domain)
		return 0;
	process = qp_owner_of_thread(owners, domain->thread);
	if (process)
		return process;
	const struct nldev_parent *context =
		find_parent(owners, &owners->contexts, NLDEV_RES_CTX_GET, domain->context);

	return context ? qp_owner_of_thread(owners, context->thread) : 0;
}

void qp_owner_finder_clear(struct qp_owner_finder *owners)
{
	nldev_clear(&owners->domains.reply);
	nldev_clear(&owners->contexts.reply);
}
