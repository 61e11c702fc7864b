#include "node/kfd/process_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "node/kfd/topology.h"
#include "node/kfd/vram.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define PROCESSES_PATH KFD_SYSFS "/proc"

/* These are the values of a queue's `type` file, which differ from those of the ioctl. */
enum {
	SYSFS_COMPUTE = 0,
	SYSFS_SDMA = 1,
	/* Drivers that have 4 for XGMI use 3 for a kernel queue, which sysfs never lists. */
	SYSFS_NEWER_XGMI = 3,
	SYSFS_XGMI = 4,
};

struct listed_queue {
	uint32_t context, id;
	uint64_t inode, serial;
};

struct queue_list {
	struct listed_queue queues[LIMIT_QUEUES_PER_PROCESS];
	size_t count;
};

struct context_path kfd_context_path(pid_t pid, uint32_t context)
{
	struct context_path path;

	if (context)
		text_format(path.text, sizeof(path.text), PROCESSES_PATH "/%d/context_%u", pid,
			    context - 1);
	else
		text_format(path.text, sizeof(path.text), PROCESSES_PATH "/%d", pid);
	return path;
}

/* Records errno as a failure, unless it only means that the queue or the process has ended. */
static void record_queue_failure(struct process_table *table, struct kfd_process *process)
{
	if (errno == ENODEV || (errno == ENOENT && table->is_live))
		return;
	process->is_unreadable = true;
	table->failure = errno;
	text_format(table->problem, sizeof(table->problem),
		    "cannot read the queues in /" PROCESSES_PATH "/%d: %s; some are left out",
		    process->id.pid, strerror(errno));
}

void kfd_queue_clear(struct kfd_queue *queue)
{
	mqd_cache_free(queue->mqd);
	*queue = (struct kfd_queue){ 0 };
}

void kfd_process_drop_queues(struct kfd_process *process)
{
	for_each(queue, process->queues, process->queue_count)
		kfd_queue_clear(queue);
	free(process->queues);
	process->queues = NULL;
	process->queue_count = 0;
}

static void release_process(struct process_table *table, struct kfd_process *process)
{
	kfd_process_drop_queues(process);
	vram_forget(table, process);
	free(process->contexts);
}

static bool read_queue(int folder_fd, const char *path, const struct listed_queue *listed,
		       struct kfd_queue *queue)
{
	uint64_t type, gpu_id, bytes;

	if (!files_read_u64(folder_fd, &type, "%s/%u/type", path, listed->id) ||
	    !files_read_u64(folder_fd, &gpu_id, "%s/%u/gpuid", path, listed->id))
		return false;
	*queue = (struct kfd_queue){ .id = known_int(listed->id),
				     .inode = listed->inode,
				     .serial = listed->serial,
				     .context = listed->context,
				     .gpu_id = (uint32_t)gpu_id,
				     .is_xgmi = type == SYSFS_XGMI || type == SYSFS_NEWER_XGMI };
	if (type == SYSFS_COMPUTE)
		queue->type = QUEUE_COMPUTE;
	else if (type == SYSFS_SDMA || queue->is_xgmi)
		queue->type = QUEUE_SDMA;
	if (files_read_u64(folder_fd, &bytes, "%s/%u/size", path, listed->id))
		queue->ring_bytes = known_int((int64_t)bytes);
	return true;
}

static int compare_listed_queues(const void *left, const void *right)
{
	const struct listed_queue *one = left, *other = right;

	return one->context != other->context ? COMPARE(one->context, other->context)
					      : COMPARE(one->serial, other->serial);
}

/*
 * Adds one context's queues to @list. Ids are reused, so only the inode tells a queue's age. A
 * copied tree has it only if `capture` saved it.
 */
static void list_queues(struct process_table *table, pid_t pid, uint32_t context, DIR *folder,
			struct queue_list *list)
{
	uint32_t id;

	for (const struct dirent *entry; (entry = files_next_numbered(folder, &id));) {
		if (list->count == LIMIT_QUEUES_PER_PROCESS) {
			text_format(table->problem, sizeof(table->problem),
				    "process %d has more than the limit of %d queues; "
				    "the rest are left out",
				    pid, LIMIT_QUEUES_PER_PROCESS);
			break;
		}
		uint64_t serial = entry->d_ino;

		if (!table->is_live &&
		    !files_read_u64(dirfd(folder), &serial, "%u/" CAPTURED_INODE_FILE, id))
			serial = id;
		list->queues[list->count++] =
			(struct listed_queue){ context, id, entry->d_ino, serial };
	}
}

/* A folder's link count tells how many folders it has, which spares most listings. */
static void list_contexts(struct process_table *table, int processes_fd,
			  struct kfd_process *process)
{
	struct stat status = { 0 };
	char name[16];

	text_format(name, sizeof(name), "%d", process->id.pid);
	if (fstatat(processes_fd, name, &status, 0) == 0 && status.st_nlink > 2 &&
	    status.st_nlink == process->folder_links && !process->context_count)
		return;
	DIR *folder = files_open_folder(processes_fd, "%s", name);
	size_t count_before = process->context_count;

	process->folder_links = folder ? status.st_nlink : 0;
	if (!folder) {
		record_queue_failure(table, process);
		return;
	}
	free(process->contexts);
	process->contexts = NULL;
	process->context_count = 0;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		const char *suffix = text_after(entry->d_name, "context_");
		int64_t number;

		if (suffix && text_to_int(suffix, 0, UINT16_MAX, &number))
			*ARRAY_PUSH(process->contexts, process->context_count) =
				(uint32_t)number + 1;
	}
	closedir(folder);
	if (process->context_count != count_before)
		process->vram_scan_ns = 0;
}

static void list_secondary_queues(struct process_table *table, struct kfd_process *process,
				  struct queue_list *list)
{
	for_each(context, process->contexts, process->context_count) {
		DIR *folder = files_open_folder(table->root_fd, "%s/queues",
						kfd_context_path(process->id.pid, *context).text);

		if (!folder) {
			record_queue_failure(table, process);
			continue;
		}
		list_queues(table, process->id.pid, *context, folder, list);
		closedir(folder);
	}
}

/* @queues_fd is the primary context's folder of queues. */
static bool read_listed_queue(const struct process_table *table, pid_t pid, int queues_fd,
			      const struct listed_queue *listed, struct kfd_queue *queue)
{
	char path[sizeof(struct context_path) + sizeof("/queues")];

	if (!listed->context)
		return read_queue(queues_fd, ".", listed, queue);
	text_format(path, sizeof(path), "%s/queues", kfd_context_path(pid, listed->context).text);
	return read_queue(table->root_fd, path, listed, queue);
}

static bool is_same_queue(const struct kfd_queue *queue, const struct listed_queue *listed)
{
	return queue->id.known && queue->id.value == listed->id && queue->inode == listed->inode;
}

static bool is_listed_before(const struct kfd_queue *queue, const struct listed_queue *listed)
{
	return queue->context != listed->context ? queue->context < listed->context
						 : queue->serial < listed->serial;
}

static bool has_same_queues(const struct kfd_process *process, const struct listed_queue *list,
			    size_t count)
{
	if (count != process->queue_count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!is_same_queue(&process->queues[i], &list[i]))
			return false;
	return true;
}

/* A queue's files never change, so only new queues are read. */
static void merge_queues(struct process_table *table, struct kfd_process *process, int queues_fd,
			 const struct listed_queue *list, size_t count)
{
	struct kfd_queue *merged = memory_alloc(count, sizeof(*merged)), *old = process->queues;
	size_t kept = 0, carried = 0, at = 0;

	for_each(listed, list, count) {
		while (at < process->queue_count && is_listed_before(&old[at], listed))
			at++;
		if (at < process->queue_count && is_same_queue(&old[at], listed)) {
			merged[kept++] = old[at];
			old[at++].mqd = NULL;
			carried++;
		} else if (read_listed_queue(table, process->id.pid, queues_fd, listed,
					     &merged[kept])) {
			kept++;
		} else {
			record_queue_failure(table, process);
		}
	}
	/* No queue came or went, so the version stays the same and the array must not move. */
	if (carried == kept && kept == process->queue_count) {
		for (size_t i = 0; i < kept; i++)
			old[i] = merged[i];
		free(merged);
		return;
	}
	kfd_process_drop_queues(process);
	process->queues = merged;
	process->queue_count = kept;
	table->version++;
}

static void update_queues(struct process_table *table, int processes_fd,
			  struct kfd_process *process)
{
	DIR *folder = files_open_folder(processes_fd, "%d/queues", process->id.pid);
	struct queue_list list;

	process->is_unreadable = false;
	if (!folder && errno != ENOENT)
		record_queue_failure(table, process);
	if (!folder && process->lists_queues) {
		kfd_process_drop_queues(process);
		table->version++;
	}
	process->lists_queues = folder != NULL;
	if (!folder)
		return;
	list.count = 0;
	list_queues(table, process->id.pid, 0, folder, &list);
	list_contexts(table, processes_fd, process);
	list_secondary_queues(table, process, &list);
	array_sort(list.queues, list.count, sizeof(*list.queues), compare_listed_queues);
	if (!has_same_queues(process, list.queues, list.count))
		merge_queues(table, process, dirfd(folder), list.queues, list.count);
	closedir(folder);
}

static int compare_pids(const void *one, const void *other)
{
	return COMPARE(((const struct kfd_process *)one)->id.pid,
		       ((const struct kfd_process *)other)->id.pid);
}

/* Searches the first @count processes. Those that were added since are not yet sorted. */
static struct kfd_process *find_among(const struct process_table *table, size_t count, pid_t pid)
{
	struct kfd_process key = { .id.pid = pid };

	return array_search(&key, table->processes, count, sizeof(key), compare_pids);
}

struct kfd_process *process_table_find(const struct process_table *table, pid_t pid)
{
	return find_among(table, table->count, pid);
}

/* The start time is read once: the folder can outlive the process, and its pid be reused. */
static struct kfd_process *add_process(struct process_table *table, pid_t pid)
{
	struct kfd_process *process = ARRAY_PUSH(table->processes, table->count);
	struct procfs_stat stat;

	process->id.pid = pid;
	if (table->knows_pids && procfs_read_stat(table->root_fd, pid, &stat))
		process->id.start_time = stat.id.start_time;
	table->version++;
	return process;
}

static void remove_unseen_processes(struct process_table *table, uint64_t version_before)
{
	size_t kept = 0;

	for_each(process, table->processes, table->count) {
		if (process->is_seen) {
			table->processes[kept++] = *process;
		} else {
			release_process(table, process);
			table->version++;
		}
	}
	table->count = kept;
	if (table->version != version_before)
		array_sort(table->processes, kept, sizeof(struct kfd_process), compare_pids);
}

static void list_processes(struct process_table *table, DIR *folder)
{
	size_t known = table->count, listed = 0;
	uint32_t pid;

	for (const struct dirent *entry; (entry = files_next_numbered(folder, &pid));) {
		struct kfd_process *process = find_among(table, known, (pid_t)pid);
		uint64_t pasid;

		if (table->only_pid && (pid_t)pid != table->only_pid)
			continue;
		if (++listed > LIMIT_PROCESSES) {
			text_format(table->problem, sizeof(table->problem),
				    "more than the limit of %d processes; the rest are left out",
				    LIMIT_PROCESSES);
			return;
		}
		/* A new folder under a known pid belongs to another process. */
		if (process && process->inode != entry->d_ino) {
			process->is_seen = false;
			process = NULL;
		}
		if (!process)
			process = add_process(table, (pid_t)pid);
		if (!process->lists_queues &&
		    files_read_u64(dirfd(folder), &pasid, "%u/pasid", pid))
			process->pasid = (uint32_t)pasid;
		process->inode = entry->d_ino;
		process->is_listed = process->is_seen = true;
		update_queues(table, dirfd(folder), process);
	}
}

void process_table_update(struct process_table *table)
{
	DIR *folder = files_open_folder(table->root_fd, PROCESSES_PATH);
	uint64_t version = table->version;

	table->is_listed = folder != NULL;
	table->problem[0] = '\0';
	table->failure = folder ? 0 : errno;
	if (!folder)
		text_format(table->problem, sizeof(table->problem),
			    "cannot list /" PROCESSES_PATH ": %s; %s", strerror(errno),
			    table->is_live ? "load amdgpu, or mount the host's /sys"
					   : "copy that folder too, for queue ids and VRAM");
	for_each(process, table->processes, table->count)
		process->is_seen = !process->is_listed;
	if (folder) {
		list_processes(table, folder);
		closedir(folder);
	}
	remove_unseen_processes(table, version);
}

void process_table_set_unlisted(struct process_table *table, const pid_t *pids, size_t count)
{
	uint64_t version = table->version;
	size_t known = table->count, total = 0;

	for_each(process, table->processes, known) {
		process->is_seen = process->is_listed;
		total += process->is_listed;
	}
	for_each(pid, pids, count) {
		struct kfd_process *process = find_among(table, known, *pid);

		if ((process && process->is_listed) || ++total > LIMIT_PROCESSES)
			continue;
		(process ? process : add_process(table, *pid))->is_seen = true;
	}
	remove_unseen_processes(table, version);
}

void process_table_seed(struct process_table *table, const struct process_table *from)
{
	for_each(known, from->processes, from->is_live ? from->count : 0) {
		if (!known->is_listed || !known->lists_queues)
			continue;
		struct kfd_process *process = ARRAY_PUSH(table->processes, table->count);

		*process = (struct kfd_process){
			.id.pid = known->id.pid,
			.inode = known->inode,
			.is_listed = true,
			.lists_queues = true,
			.queues = memory_alloc(known->queue_count, sizeof(struct kfd_queue)),
			.queue_count = known->queue_count,
		};
		for (size_t i = 0; i < known->queue_count; i++) {
			process->queues[i] = known->queues[i];
			process->queues[i].mqd = NULL;
		}
	}
}

void process_table_free(struct process_table *table)
{
	for_each(process, table->processes, table->count)
		release_process(table, process);
	free(table->processes);
	table->processes = NULL;
	table->count = 0;
}

void kfd_queue_set_ring(struct kfd_queue *queue, const struct queue_ring *ring)
{
	if (ring->format != queue->ring.format ||
	    ring->read_address.value != queue->ring.read_address.value ||
	    ring->write_address.value != queue->ring.write_address.value)
		queue->progress = (struct queue_progress){ 0 };
	queue->ring = *ring;
}

bool kfd_queue_has_index_addresses(const struct kfd_queue *queue)
{
	return queue->ring.format != RING_UNKNOWN && queue->ring.read_address.value > 0 &&
	       queue->ring.write_address.value > 0;
}

size_t kfd_process_count_queues(const struct kfd_process *process, uint32_t gpu_id,
				enum queue_type type)
{
	size_t count = 0;

	for_each(queue, process->queues, process->queue_count)
		count += queue->gpu_id == gpu_id && queue->type == type;
	return count;
}
