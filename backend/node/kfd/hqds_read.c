/*
 * The "hqds" reader. It reads KFD's debugfs file of hardware queue slots, which costs the driver
 * thousands of register reads for each GPU.
 *
 * kfd_reader.h declares hqds_reader_ops, and kfd_source.c makes a reader of it. The step `run` is
 * called on the "hqds" thread, `release` on that thread or the sampler, and the other steps on the
 * sampler.
 */
#include <stdlib.h>

#include "node/kfd/debugfs.h"
#include "qos/memory.h"

struct hqds_read {
	struct debugfs_file file;
	struct hqds hqds;
};

static void *create_hqds_read(const struct kfd_state *kfd)
{
	struct hqds_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "hqds", kfd->context);
	return self;
}

static void prepare_hqds_read(void *state, struct kfd_state *kfd)
{
	struct hqds_read *self = state;

	debugfs_ensure_root(&self->file, kfd->context->root_fd);
}

static void read_hqds(void *state, struct read_status *status)
{
	struct hqds_read *self = state;

	hqds_begin(&self->hqds);
	debugfs_read(&self->file, &self->hqds.dump, status);
}

static void apply_hqds(void *state, struct kfd_state *kfd, const struct read_status *status)
{
	struct hqds_read *self = state;

	if (!status->is_read)
		hqds_free(&self->hqds);
	hqds_free(&kfd->hqds);
	kfd->hqds = self->hqds;
	self->hqds = (struct hqds){ 0 };
}

static void free_hqds_read(void *state)
{
	struct hqds_read *self = state;

	hqds_free(&self->hqds);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops hqds_reader_ops = {
	.name = "hqds",
	.create = create_hqds_read,
	.prepare = prepare_hqds_read,
	.run = read_hqds,
	.apply = apply_hqds,
	.release = free_hqds_read,
};
