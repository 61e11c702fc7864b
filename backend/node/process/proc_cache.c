#include "node/process/proc_cache.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/procfs.h"
#include "node/process/job_label.h"
#include "qos/clock.h"
#include "qos/memory.h"

/* Processes retitle themselves, drop privileges and are moved between cgroups. */
#define REREAD_NS (3 * NS_PER_S)
#define MAX_GENERATIONS 128

static struct relative **bucket_of(struct family *family, pid_t pid)
{
	return &family->buckets[(unsigned)pid % FAMILY_BUCKETS];
}

static struct relative *find(struct family *family, struct process_id id)
{
	struct relative *relative = *bucket_of(family, id.pid);

	while (relative && !process_id_equal(relative->id, id))
		relative = relative->next;
	return relative;
}

static void update_text(char **text, const char *value)
{
	if (!value)
		return;
	free(*text);
	*text = memory_copy_text(value);
}

static void read_details(struct family *family, struct relative *relative,
			 const struct procfs_stat *stat)
{
	char text[16384];
	uint64_t uid;

	update_text(&relative->name, stat->name);
	if (procfs_read_status(family->root_fd, stat->id.pid, "Uid", 10, &uid))
		relative->uid = known_int((uid_t)uid);
	if (files_read(family->root_fd, text, sizeof(text), "proc/%d/cgroup", stat->id.pid) > 0)
		update_text(&relative->cgroup, labels_choose_path(text));
	relative->wants_lookup = true;
}

static struct relative *adopt(struct family *family, const struct procfs_stat *stat, int64_t now_ns,
			      int generation)
{
	struct relative *relative = find(family, stat->id), *parent = NULL;
	struct procfs_stat above;

	if (relative)
		return relative;
	/* A younger "parent" has merely taken over the pid. */
	if (stat->parent > 0 && generation < MAX_GENERATIONS &&
	    procfs_read_stat(family->root_fd, stat->parent, &above) &&
	    above.id.start_time <= stat->id.start_time)
		parent = adopt(family, &above, now_ns, generation + 1);
	relative = memory_alloc(1, sizeof(*relative));
	*relative = (struct relative){
		.id = stat->id,
		.parent = parent,
		.read_ns = now_ns,
		.next = *bucket_of(family, stat->id.pid),
	};
	*bucket_of(family, stat->id.pid) = relative;
	read_details(family, relative, stat);
	return relative;
}

const struct relative *family_visit(struct family *family, struct process_id id, int64_t now_ns)
{
	struct relative *found = find(family, id);
	struct procfs_stat stat;

	if (!found && procfs_read_stat(family->root_fd, id.pid, &stat) &&
	    (!id.start_time || process_id_equal(stat.id, id)))
		found = adopt(family, &stat, now_ns, 0);
	for (struct relative *each = found; each && !each->visited; each = each->parent) {
		each->visited = true;
		if (now_ns - each->read_ns < REREAD_NS)
			continue;
		each->read_ns = now_ns;
		if (procfs_read_stat(family->root_fd, each->id.pid, &stat) &&
		    process_id_equal(stat.id, each->id))
			read_details(family, each, &stat);
	}
	return found;
}

void family_sweep(struct family *family)
{
	for_each(bucket, family->buckets, FAMILY_BUCKETS) {
		for (struct relative **link = bucket, *relative; (relative = *link);) {
			if (relative->visited) {
				relative->visited = false;
				link = &relative->next;
				continue;
			}
			*link = relative->next;
			free(relative->name);
			free(relative->cgroup);
			free(relative->command);
			free(relative->user);
			free(relative);
		}
	}
}

void family_clear(struct family *family)
{
	family_sweep(family);
	family_sweep(family);
}

void family_ask(struct family *family, struct lookups *lookups)
{
	struct lookup *batch = NULL;
	size_t count = 0;

	for_each(bucket, family->buckets, FAMILY_BUCKETS) {
		for (struct relative *each = *bucket; each; each = each->next) {
			if (each->wants_lookup)
				*ARRAY_PUSH(batch, count) =
					(struct lookup){ .id = each->id, .uid = each->uid };
			each->wants_lookup = false;
		}
	}
	lookups_begin(lookups, batch, count);
}

void family_learn(struct family *family, struct lookups *lookups)
{
	size_t commands, users;
	const struct lookup *batch = lookups_results(lookups, &commands, &users);

	for (size_t i = 0; i < commands; i++) {
		struct relative *relative = find(family, batch[i].id);

		if (!relative)
			continue;
		/* An exiting process has an empty one. Its name then stands in, as in ps. */
		if (batch[i].command && batch[i].command[0])
			update_text(&relative->command, batch[i].command);
		else if (!relative->command)
			update_text(&relative->command, relative->name);
		if (i < users)
			update_text(&relative->user, batch[i].user);
	}
}
