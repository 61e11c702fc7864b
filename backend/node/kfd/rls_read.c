/* Reads rls, and finds the owners of what it lists. */
#include <poll.h>
#include <stdlib.h>

#include "node/kfd/debugfs.h"
#include "node/kfd/pasid_owner.h"
#include "qos/memory.h"

/* A runlist is gone for a moment whenever it is rebuilt, which must not look like a suspension. */
#define TRIES 3
#define PAUSE_MS 3

struct rls_read {
	struct debugfs_file file;
	bool reads_memory_maps;
	struct pasid_owners owners;
	uint64_t version;
	struct rls rls;
	size_t vacant_before;
};

static void *create(const struct kfd_state *kfd)
{
	struct rls_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "rls", kfd->context);
	self->reads_memory_maps = kfd->table.is_live && kfd->table.knows_pids;
	self->version = UINT64_MAX;
	return self;
}

static void prepare(void *state, struct kfd_state *kfd)
{
	struct rls_read *self = state;

	if (self->version != kfd->table.version)
		pasid_owners_prepare(&self->owners, &kfd->table);
	self->version = kfd->table.version;
}

/* Counts the candidates whose GPU has no runlist. */
static size_t count_vacant(const struct rls_read *self)
{
	size_t count = 0;

	for_each(candidate, self->owners.candidates, self->owners.count) {
		const struct rls_node *node = rls_find(&self->rls, candidate->gpu_id);

		count += node && !node->is_active;
	}
	return count;
}

static void run(void *state, struct read_status *outcome)
{
	struct rls_read *self = state;

	for (int tries = 1;; tries++) {
		rls_free(&self->rls);
		rls_begin(&self->rls);
		debugfs_read(&self->file, &self->rls.dump, outcome);
		if (tries == TRIES || !self->file.is_kernels ||
		    count_vacant(self) <= self->vacant_before)
			break;
		poll(NULL, 0, PAUSE_MS);
	}
	self->vacant_before = count_vacant(self);
	if (self->rls.count)
		pasid_owners_find(&self->owners, self->file.root_fd, self->reads_memory_maps,
				  &self->rls);
}

static void harvest(void *state, struct kfd_state *kfd, const struct read_status *outcome)
{
	struct rls_read *self = state;

	if (!outcome->is_read)
		rls_free(&self->rls);
	rls_free(&kfd->rls);
	kfd->rls = self->rls;
	kfd->rls_is_new = self->version == kfd->table.version;
	self->rls = (struct rls){ 0 };
}

static void release(void *state)
{
	struct rls_read *self = state;

	rls_free(&self->rls);
	pasid_owners_free(&self->owners);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops rls_reader_ops = { "rls", create, prepare, run, harvest, release };
