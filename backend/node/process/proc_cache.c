#include "node/process/proc_cache.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/procfs.h"
#include "node/process/job_label.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Processes retitle themselves, drop privileges and are moved between cgroups. */
#define REREAD_NS (3 * NS_PER_S)
/* This bounds the walk up the ancestors, which a damaged capture could make endless. */
#define MAX_GENERATIONS 128
/* The kernel sets this flag at a fork, and clears it at an exec. */
#define PF_FORKNOEXEC 0x40

static struct proc_entry **bucket_of(struct proc_cache *cache, pid_t pid)
{
	return &cache->buckets[(unsigned)pid % PROC_CACHE_BUCKETS];
}

static struct proc_entry *find_entry(struct proc_cache *cache, struct process_id id)
{
	struct proc_entry *entry = *bucket_of(cache, id.pid);

	while (entry && !process_id_equal(entry->id, id))
		entry = entry->next;
	return entry;
}

static void update_text(char **text, const char *value)
{
	if (!value)
		return;
	free(*text);
	*text = memory_copy_text(value);
}

static void read_details(struct proc_cache *cache, struct proc_entry *entry,
			 const struct procfs_stat *stat)
{
	char text[16384];
	uint64_t uid;

	update_text(&entry->name, stat->name);
	entry->is_fork_without_exec = stat->flags & PF_FORKNOEXEC;
	entry->stack_start = stat->stack_start ?: entry->stack_start;
	if (procfs_read_status(cache->root_fd, stat->id.pid, "Uid", 10, &uid))
		entry->uid = known_int((uid_t)uid);
	if (files_read(cache->root_fd, text, sizeof(text), "proc/%d/cgroup", stat->id.pid) > 0)
		update_text(&entry->cgroup, job_label_choose_cgroup(text));
	entry->wants_lookup = true;
}

/* Returns the entry for @stat, after adding it and its ancestors if they are new. */
static struct proc_entry *add_entry(struct proc_cache *cache, const struct procfs_stat *stat,
				    int64_t now_ns, int generation)
{
	struct proc_entry *entry = find_entry(cache, stat->id), *parent = NULL;
	struct procfs_stat above;

	if (entry)
		return entry;
	/* A younger "parent" has merely taken over the pid. */
	if (stat->parent > 0 && generation < MAX_GENERATIONS &&
	    procfs_read_stat(cache->root_fd, stat->parent, &above) &&
	    above.id.start_time <= stat->id.start_time)
		parent = add_entry(cache, &above, now_ns, generation + 1);
	entry = memory_alloc(1, sizeof(*entry));
	*entry = (struct proc_entry){
		.id = stat->id,
		.parent = parent,
		.read_ns = now_ns,
		.next = *bucket_of(cache, stat->id.pid),
	};
	*bucket_of(cache, stat->id.pid) = entry;
	read_details(cache, entry, stat);
	return entry;
}

const struct proc_entry *proc_cache_visit(struct proc_cache *cache, struct process_id id,
					  int64_t now_ns)
{
	struct proc_entry *found = find_entry(cache, id);
	struct procfs_stat stat;

	if (!found && procfs_read_stat(cache->root_fd, id.pid, &stat) &&
	    (!id.start_time || process_id_equal(stat.id, id)))
		found = add_entry(cache, &stat, now_ns, 0);
	if (found && !found->uses_gpu)
		found->uses_gpu = found->wants_lookup = true;
	for (struct proc_entry *each = found; each && !each->visited; each = each->parent) {
		each->visited = true;
		if (now_ns - each->read_ns < REREAD_NS)
			continue;
		each->read_ns = now_ns;
		if (procfs_read_stat(cache->root_fd, each->id.pid, &stat) &&
		    process_id_equal(stat.id, each->id))
			read_details(cache, each, &stat);
	}
	return found;
}

void proc_cache_sweep(struct proc_cache *cache)
{
	for_each(bucket, cache->buckets, PROC_CACHE_BUCKETS) {
		for (struct proc_entry **link = bucket, *entry; (entry = *link);) {
			if (entry->visited) {
				entry->visited = false;
				link = &entry->next;
				continue;
			}
			*link = entry->next;
			free(entry->name);
			free(entry->cgroup);
			free(entry->command);
			free(entry->user);
			free(entry);
		}
	}
}

/* The first sweep clears the marks of the visited entries, and the second frees them. */
void proc_cache_clear(struct proc_cache *cache)
{
	proc_cache_sweep(cache);
	proc_cache_sweep(cache);
}

static struct proc_lookup make_lookup(const struct proc_entry *entry)
{
	bool is_ray_worker = entry->parent && text_equal(entry->parent->name, "raylet");
	bool awaits_ray_job = is_ray_worker && !entry->evidence.ray_job[0];

	return (struct proc_lookup){
		.id = entry->id,
		.uid = entry->uid,
		.wants_evidence = entry->uses_gpu && (!entry->has_evidence || awaits_ray_job),
		.is_ray_worker = is_ray_worker,
	};
}

void proc_cache_request_lookups(struct proc_cache *cache, struct async_read *lookups,
				int64_t now_ns)
{
	struct proc_lookup *batch = NULL;
	size_t count = 0;

	for_each(bucket, cache->buckets, PROC_CACHE_BUCKETS) {
		for (struct proc_entry *each = *bucket; each; each = each->next) {
			if (each->wants_lookup)
				*ARRAY_PUSH(batch, count) = make_lookup(each);
			each->wants_lookup = false;
		}
	}
	proc_lookup_begin(lookups, cache->root_fd, batch, count, now_ns);
}

void proc_cache_apply_lookups(struct proc_cache *cache, const struct async_read *lookups)
{
	size_t commands, users;
	const struct proc_lookup *batch = proc_lookup_results(lookups, &commands, &users);

	for (size_t i = 0; i < commands; i++) {
		struct proc_entry *entry = find_entry(cache, batch[i].id);

		if (!entry)
			continue;
		/*
		 * An exiting process has an empty command line. Its name then stands in, as in ps.
		 */
		if (batch[i].command && batch[i].command[0])
			update_text(&entry->command, batch[i].command);
		else if (!entry->command)
			update_text(&entry->command, entry->name);
		if (batch[i].wants_evidence) {
			entry->evidence = batch[i].evidence;
			entry->has_evidence = true;
		}
		if (i < users)
			update_text(&entry->user, batch[i].user);
	}
}
