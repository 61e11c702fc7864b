/* Runs one source on the scratch tree. */
#ifndef SUPPORT_SOURCE_FIXTURE_H
#define SUPPORT_SOURCE_FIXTURE_H

#include "snapshot/source.h"
#include "support/scratch_tree.h"

struct source_fixture {
	struct source_context context;
	struct source *source; /* set by the test, and closed with the tree */
	int64_t now_ns;
	struct snapshot *last;
};

/* For cmocka: *@state is the bench. */
int source_fixture_set_up(void **state);
int source_fixture_tear_down(void **state);
#define WITH_SOURCE_FIXTURE(name)                                                                  \
	cmocka_unit_test_setup_teardown(name, source_fixture_set_up, source_fixture_tear_down)

/* Runs the source a second later, on a snapshot with those GPUs. Valid until the next call. */
const struct snapshot *source_fixture_sample(struct source_fixture *bench, const struct gpu *gpus,
					     size_t gpu_count);

#endif
