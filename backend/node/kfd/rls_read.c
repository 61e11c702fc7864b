/*
 * The "rls" reader. It reads KFD's debugfs file of runlists, which say which queues each GPU's
 * scheduler may run, and finds the process behind each entry (pasid_owner.h).
 *
 * kfd_reader.h declares rls_reader_ops, and kfd_source.c makes a reader of it. The step `run` is
 * called on the "rls" thread, `release` on that thread or the sampler, and the other steps on the
 * sampler.
 */
#include <poll.h>
#include <stdlib.h>

#include "node/kfd/pasid_owner.h"
#include "node/kfd/rls_guard.h"
#include "qos/memory.h"

/*
 * A runlist is gone for a moment whenever it is rebuilt, which must not look like a suspension. So
 * the file is read again if more runlists are missing than the last time.
 */
#define READ_TRIES 3
#define RETRY_PAUSE_MS 3

struct rls_read {
	struct debugfs_file file;
	enum rls_access access;
	bool reads_memory_maps;
	struct pasid_owners owners;
	/* The process table's version when `owners` was prepared. */
	uint64_t version;
	struct rls rls;
	size_t without_runlist_before;
};

static void *create_rls_read(const struct kfd_state *kfd)
{
	struct rls_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "rls", kfd->context);
	self->reads_memory_maps = kfd->table.is_live && kfd->table.knows_pids;
	self->version = UINT64_MAX;
	return self;
}

static void prepare_rls_read(void *state, struct kfd_state *kfd)
{
	struct rls_read *self = state;

	debugfs_ensure_root(&self->file, kfd->context->root_fd);
	self->access = rls_guard_choose_access(&kfd->topology);
	if (self->version != kfd->table.version)
		pasid_owners_prepare(&self->owners, &kfd->table);
	self->version = kfd->table.version;
}

/* Counts the processes that have queues on a GPU without a runlist, once for each such GPU. */
static size_t count_without_runlist(const struct rls_read *self)
{
	size_t count = 0;

	for_each(candidate, self->owners.candidates, self->owners.count) {
		const struct rls_node *node = rls_find(&self->rls, candidate->gpu_id);

		count += node && !node->is_active;
	}
	return count;
}

static void read_rls(void *state, struct read_status *status)
{
	struct rls_read *self = state;

	for (int tries = 1;; tries++) {
		rls_free(&self->rls);
		rls_guard_read(&self->file, self->access, &self->rls, status);
		if (tries == READ_TRIES || !self->file.is_kernels ||
		    count_without_runlist(self) <= self->without_runlist_before)
			break;
		poll(NULL, 0, RETRY_PAUSE_MS);
	}
	self->without_runlist_before = count_without_runlist(self);
	if (self->rls.count)
		pasid_owners_find(&self->owners, self->file.root_fd, self->reads_memory_maps,
				  &self->rls);
}

static void apply_rls(void *state, struct kfd_state *kfd, const struct read_status *status)
{
	struct rls_read *self = state;

	if (!status->is_read)
		rls_free(&self->rls);
	rls_free(&kfd->rls);
	kfd->rls = self->rls;
	kfd->rls_is_new = self->version == kfd->table.version;
	self->rls = (struct rls){ 0 };
}

static void free_rls_read(void *state)
{
	struct rls_read *self = state;

	rls_free(&self->rls);
	pasid_owners_free(&self->owners);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops rls_reader_ops = {
	.name = "rls",
	.create = create_rls_read,
	.prepare = prepare_rls_read,
	.run = read_rls,
	.apply = apply_rls,
	.release = free_rls_read,
};
