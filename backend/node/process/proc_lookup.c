#include "node/process/proc_lookup.h"

#include <pwd.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/files.h"
#include "qos/memory.h"
#include "qos/text.h"

#define COMMAND_SIZE 4096

/* The worker's state. */
struct proc_lookup_batch {
	int root_fd;
	struct proc_lookup *batch;
	size_t count;
	/* The worker raises each count after it has stored a result, which publishes that result.
	 */
	atomic_size_t commands, users;
};

static char *read_command(int root_fd, pid_t pid)
{
	char text[COMMAND_SIZE];
	ssize_t length = files_read(root_fd, text, sizeof(text), "proc/%d/cmdline", pid);

	if (length < 0)
		return NULL;
	for (ssize_t i = 0; i < length; i++)
		if (!text[i] || text[i] == '\n' || text[i] == '\t')
			text[i] = ' ';
	return memory_copy_text(text_trim(text));
}

static char *find_user(const struct proc_lookup *batch, size_t index)
{
	struct opt_int uid = batch[index].uid;
	struct passwd entry, *found = NULL;
	char text[16384];

	if (!uid.known)
		return NULL;
	for_each(earlier, batch, index)
		if (earlier->user && earlier->uid.value == uid.value)
			return memory_copy_text(earlier->user);
	getpwuid_r((uid_t)uid.value, &entry, text, sizeof(text), &found);
	return memory_copy_text(found ? found->pw_name
				      : text_format(text, sizeof(text), "%u", (uid_t)uid.value));
}

/* Commands come first, so that a dead directory server costs only the names. */
static void look_up_batch(void *state)
{
	struct proc_lookup_batch *lookups = state;

	for (size_t i = 0; i < lookups->count; lookups->commands = ++i) {
		struct proc_lookup *lookup = &lookups->batch[i];

		lookup->command = read_command(lookups->root_fd, lookup->id.pid);
		if (lookup->wants_evidence)
			lookup->evidence = rank_evidence_read(lookups->root_fd, lookup->id.pid,
							      lookup->is_ray_worker);
	}
	for (size_t i = 0; i < lookups->count; lookups->users = ++i)
		lookups->batch[i].user = find_user(lookups->batch, i);
}

static void free_batch(struct proc_lookup_batch *lookups)
{
	for_each(lookup, lookups->batch, lookups->count) {
		free(lookup->command);
		free(lookup->user);
	}
	free(lookups->batch);
	lookups->commands = lookups->users = 0;
}

static void free_lookups(void *state)
{
	struct proc_lookup_batch *lookups = state;

	free_batch(lookups);
	files_close(&lookups->root_fd);
	free(lookups);
}

void proc_lookup_init(struct async_read *read)
{
	static const struct async_read_ops ops = {
		.thread_name = "identity",
		.run = look_up_batch,
		.release = free_lookups,
	};
	struct proc_lookup_batch *lookups = memory_alloc(1, sizeof(*lookups));

	lookups->root_fd = -1;
	async_read_init(read, &ops, lookups, NULL);
}

void proc_lookup_begin(struct async_read *read, int root_fd, struct proc_lookup *batch,
		       size_t count, int64_t now_ns)
{
	struct proc_lookup_batch *lookups = read->state;

	free_batch(lookups);
	lookups->batch = batch;
	lookups->count = count;
	if (!count)
		return;
	files_ensure_dup(&lookups->root_fd, root_fd);
	async_read_begin(read, now_ns, 0);
}

const struct proc_lookup *proc_lookup_results(const struct async_read *read, size_t *commands,
					      size_t *users)
{
	struct proc_lookup_batch *lookups = read->state;

	*users = lookups->users;
	*commands = lookups->commands;
	return lookups->batch;
}
