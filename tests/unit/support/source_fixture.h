/*
 * A cmocka fixture that runs one source on the scratch tree. The test writes the kernel files that
 * the source reads, opens the source with `context`, and samples it.
 */
#ifndef SUPPORT_SOURCE_FIXTURE_H
#define SUPPORT_SOURCE_FIXTURE_H

#include "snapshot/source.h"
#include "support/scratch_tree.h"

struct source_fixture {
	struct source_context context;
	struct source *source; /* the test sets this, and the tear-down closes it */
	int64_t now_ns;
	struct snapshot *last;
};

/* List a test with WITH_SOURCE_FIXTURE(); its *state is then a struct source_fixture. */
int source_fixture_set_up(void **state);
int source_fixture_tear_down(void **state);
#define WITH_SOURCE_FIXTURE(name)                                                                  \
	cmocka_unit_test_setup_teardown(name, source_fixture_set_up, source_fixture_tear_down)

/*
 * Advances the time by a second, and has the source fill a snapshot that starts with those GPUs.
 * The result is valid until the next call.
 */
const struct snapshot *source_fixture_sample(struct source_fixture *fixture, const struct gpu *gpus,
					     size_t gpu_count);

#endif
