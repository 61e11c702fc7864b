/* Reads hqds, which costs thousands of register reads for each GPU. */
#include <stdlib.h>

#include "node/kfd/debugfs.h"
#include "qos/memory.h"

struct job {
	struct debugfs_file file;
	struct hqds hqds;
};

static void *create(const struct picture *picture)
{
	struct job *job = memory_alloc(1, sizeof(*job));

	debugfs_init(&job->file, "hqds", picture->context);
	return job;
}

static void run(void *state, struct outcome *outcome)
{
	struct job *job = state;

	hqds_begin(&job->hqds);
	debugfs_read(&job->file, &job->hqds.dump, outcome);
}

static void harvest(void *state, struct picture *picture, const struct outcome *outcome)
{
	struct job *job = state;

	if (!outcome->is_read)
		hqds_free(&job->hqds);
	hqds_free(&picture->hqds);
	picture->hqds = job->hqds;
	job->hqds = (struct hqds){ 0 };
}

static void release(void *state)
{
	struct job *job = state;

	hqds_free(&job->hqds);
	debugfs_close(&job->file);
	free(job);
}

const struct errand_kind slots_errand = { "hqds", create, NULL, run, harvest, release };
