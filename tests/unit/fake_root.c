#include "fake_root.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "source/events.h"
#include "unit.h"

static void ignore_wake(void *context)
{
	(void)context;
}

int fake_root_setup(void **state)
{
	struct fake_root *root = memory_alloc(1, sizeof(*root));

	text_format(root->path, sizeof(root->path), "/tmp/gputop-qos-XXXXXX");
	assert_non_null(mkdtemp(root->path));
	root->context = (struct source_context){
		.clock = &system_clock,
		.mode = MONITOR_REPORT,
		.root_fd = open(root->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
		.events = events_new(&system_clock, ignore_wake, NULL),
	};
	*state = root;
	return 0;
}

int fake_root_teardown(void **state)
{
	struct fake_root *root = *state;

	if (root->source)
		root->source->close(root->source);
	snapshot_release(root->last);
	events_free(root->context.events);
	close(root->context.root_fd);
	fake_root_remove(root, "");
	free(root);
	return 0;
}

static void make_parents(const struct fake_root *root, const char *path)
{
	char folder[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdirat(root->context.root_fd,
			text_format(folder, sizeof(folder), "%.*s", (int)(slash - path), path),
			0700);
}

void fake_root_write(struct fake_root *root, const char *path, const char *text)
{
	make_parents(root, path);
	int fd = openat(root->context.root_fd, path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
}

void fake_root_link(struct fake_root *root, const char *path, const char *target)
{
	make_parents(root, path);
	assert_int_equal(symlinkat(target, root->context.root_fd, path), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

void fake_root_remove(struct fake_root *root, const char *path)
{
	char whole[PATH_MAX];

	text_format(whole, sizeof(whole), "%s/%s", root->path, path);
	assert_int_equal(nftw(whole, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

const struct snapshot *fake_root_sample(struct fake_root *root, const struct gpu *gpus,
					size_t gpu_count)
{
	struct round round = { .now_ns = root->now_ns += NS_PER_S, .patience_ns = 60 * NS_PER_S };
	struct snapshot *draft = draft_new();

	snapshot_release(root->last);
	root->last = draft;
	for_each(gpu, gpus, gpu_count)
		*ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count) = *gpu;
	root->source->fill(root->source, draft, &round);
	events_move_to(root->context.events, draft);
	return draft;
}
