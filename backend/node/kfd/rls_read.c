/* Reads rls, and finds the owners of what it lists. */
#include <poll.h>
#include <stdlib.h>

#include "node/kfd/debugfs.h"
#include "node/kfd/pasid_owner.h"
#include "qos/memory.h"

/* A runlist is gone for a moment whenever it is rebuilt, which must not look like a suspension. */
#define TRIES 3
#define PAUSE_MS 3

struct job {
	struct debugfs_file file;
	bool reads_memory_maps;
	struct owners owners;
	uint64_t version;
	struct rls rls;
	size_t vacant_before;
};

static void *create(const struct picture *picture)
{
	struct job *job = memory_alloc(1, sizeof(*job));

	debugfs_init(&job->file, "rls", picture->context);
	job->reads_memory_maps = picture->census.is_live && picture->census.knows_pids;
	job->version = UINT64_MAX;
	return job;
}

static void prepare(void *state, struct picture *picture)
{
	struct job *job = state;

	if (job->version != picture->census.version)
		owners_prepare(&job->owners, &picture->census);
	job->version = picture->census.version;
}

/* Counts the candidates whose GPU has no runlist. */
static size_t count_vacant(const struct job *job)
{
	size_t count = 0;

	for_each(candidate, job->owners.candidates, job->owners.count) {
		const struct rls_node *node = rls_find(&job->rls, candidate->gpu_id);

		count += node && !node->is_active;
	}
	return count;
}

static void run(void *state, struct outcome *outcome)
{
	struct job *job = state;

	for (int tries = 1;; tries++) {
		rls_free(&job->rls);
		rls_begin(&job->rls);
		debugfs_read(&job->file, &job->rls.dump, outcome);
		if (tries == TRIES || !job->file.is_kernels ||
		    count_vacant(job) <= job->vacant_before)
			break;
		poll(NULL, 0, PAUSE_MS);
	}
	job->vacant_before = count_vacant(job);
	if (job->rls.count)
		owners_find(&job->owners, job->file.root_fd, job->reads_memory_maps, &job->rls);
}

static void harvest(void *state, struct picture *picture, const struct outcome *outcome)
{
	struct job *job = state;

	if (!outcome->is_read)
		rls_free(&job->rls);
	rls_free(&picture->rls);
	picture->rls = job->rls;
	picture->rls_is_new = job->version == picture->census.version;
	job->rls = (struct rls){ 0 };
}

static void release(void *state)
{
	struct job *job = state;

	rls_free(&job->rls);
	owners_free(&job->owners);
	debugfs_close(&job->file);
	free(job);
}

const struct errand_kind runlists_errand = { "rls", create, prepare, run, harvest, release };
