/* A temporary tree that stands for "/", and a source that reads it. */
#ifndef UNIT_FAKE_ROOT_H
#define UNIT_FAKE_ROOT_H

#include "source/source.h"

struct fake_root {
	char path[32];
	struct source_context context;
	struct source *source; /* set by the test, and closed with the tree */
	int64_t now_ns;
	struct snapshot *last;
};

/* For cmocka: *@state is the fake root. */
int fake_root_setup(void **state);
int fake_root_teardown(void **state);
#define FAKE_ROOT_TEST(name)                                                                       \
	cmocka_unit_test_setup_teardown(name, fake_root_setup, fake_root_teardown)

/* Makes the folders on the way. An existing file keeps its inode. */
void fake_root_write(struct fake_root *root, const char *path, const char *text);
void fake_root_link(struct fake_root *root, const char *path, const char *target);
void fake_root_remove(struct fake_root *root, const char *path);

/* Runs the source a second later, on a snapshot with those GPUs. Valid until the next call. */
const struct snapshot *fake_root_sample(struct fake_root *root, const struct gpu *gpus,
					size_t gpu_count);

#endif
