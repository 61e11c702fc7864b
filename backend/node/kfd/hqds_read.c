/* Reads hqds, which costs thousands of register reads for each GPU. */
#include <stdlib.h>

#include "node/kfd/debugfs.h"
#include "qos/memory.h"

struct hqds_read {
	struct debugfs_file file;
	struct hqds hqds;
};

static void *create(const struct kfd_state *kfd)
{
	struct hqds_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "hqds", kfd->context);
	return self;
}

static void run(void *state, struct read_status *outcome)
{
	struct hqds_read *self = state;

	hqds_begin(&self->hqds);
	debugfs_read(&self->file, &self->hqds.dump, outcome);
}

static void harvest(void *state, struct kfd_state *kfd, const struct read_status *outcome)
{
	struct hqds_read *self = state;

	if (!outcome->is_read)
		hqds_free(&self->hqds);
	hqds_free(&kfd->hqds);
	kfd->hqds = self->hqds;
	self->hqds = (struct hqds){ 0 };
}

static void release(void *state)
{
	struct hqds_read *self = state;

	hqds_free(&self->hqds);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops hqds_reader_ops = { "hqds", create, NULL, run, harvest, release };
