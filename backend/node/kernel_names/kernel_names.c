#include "node/kernel_names/kernel_names.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/worker.h"
#include "node/kernel_names/name_search.h"
#include "node/kernel_names/name_table.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A name is confirmed this often, which takes three short reads and no helper. */
#define CONFIRM_NS (3 * NS_PER_S)
/* A kernel without a name is searched for again, at intervals that double up to this. */
#define LONGEST_RETRY_NS (60 * NS_PER_S)
#define FORGET_NS (10 * NS_PER_S)
/* A search that outlasts its helper's time limit is stuck in a read. */
#define STUCK_NS ((SYMBOLS_TIME_LIMIT_S + 5) * NS_PER_S)
/* Only so many searches begin within SLOW_NS, so slow ones cannot keep the others waiting. */
#define MOST_SEARCHES 8
#define SLOW_NS NS_PER_S
#define POLL_MS 2

struct cached_kernel {
	uint64_t address;
	enum kernel_name_state state;
	struct table_name *name; /* NULL unless it is found */
	struct job_checksum sources[SYMBOLS_SOURCES];
	int64_t asked_ns, due_ns, retry_ns;
};

struct cached_process {
	struct process_id id;
	struct cached_kernel *kernels; /* by address */
	size_t kernel_count;
	struct error problem; /* why its unreadable kernels are so */
	/* Both are NULL unless a search runs, so a process that hangs ties up one thread only. */
	struct worker *worker;
	struct name_search *search;
	int64_t began_ns;
};

struct kernel_names {
	const struct clock *clock;
	int root_fd;
	pthread_mutex_t lock; /* guards the rest, and is never held during a read */
	struct cached_process *processes;
	size_t process_count;
	struct name_table table;
};

struct kernel_names *kernel_names_open(int root_fd, const struct clock *clock)
{
	struct kernel_names *names = memory_alloc(1, sizeof(*names));

	*names = (struct kernel_names){ .clock = clock, .root_fd = -1 };
	files_ensure_dup(&names->root_fd, root_fd);
	pthread_mutex_init(&names->lock, NULL);
	return names;
}

void kernel_names_close(struct kernel_names *names)
{
	if (!names)
		return;
	for_each(process, names->processes, names->process_count) {
		if (process->worker)
			worker_abandon(process->worker);
		for_each(kernel, process->kernels, process->kernel_count)
			name_table_release(&names->table, kernel->name);
		free(process->kernels);
	}
	free(names->processes);
	files_close(&names->root_fd);
	pthread_mutex_destroy(&names->lock);
	free(names);
}

static struct cached_process *find_process(struct kernel_names *names, struct process_id id)
{
	for_each(process, names->processes, names->process_count)
		if (process_id_equal(process->id, id))
			return process;
	return NULL;
}

/* Returns NULL if the kernel is not there and there is no room for it, or not @adds. */
static struct cached_kernel *find_kernel(struct cached_process *process, uint64_t address,
					 bool adds)
{
	size_t low = 0, high = process->kernel_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->kernels[middle].address == address)
			return &process->kernels[middle];
		if (process->kernels[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!adds || process->kernel_count == SYMBOLS_MOST_KERNELS)
		return NULL;
	(void)ARRAY_PUSH(process->kernels, process->kernel_count);
	struct cached_kernel *kernel = &process->kernels[low];

	memmove(kernel + 1, kernel, (process->kernel_count - 1 - low) * sizeof(*kernel));
	*kernel = (struct cached_kernel){ .address = address };
	return kernel;
}

static void drop_name(struct kernel_names *names, struct cached_kernel *kernel,
		      enum kernel_name_state state)
{
	name_table_release(&names->table, kernel->name);
	kernel->name = NULL;
	kernel->state = state;
}

static void store_result(struct kernel_names *names, struct cached_kernel *kernel,
			 const struct searched_kernel *result, bool has_failed, int64_t now_ns)
{
	if (!result->has_name) {
		drop_name(names, kernel, has_failed ? KERNEL_NAME_UNREADABLE : KERNEL_NAME_NONE);
		kernel->retry_ns = MIN(MAX(2 * kernel->retry_ns, CONFIRM_NS), LONGEST_RETRY_NS);
		kernel->due_ns = now_ns + kernel->retry_ns;
		return;
	}
	if (result->name) {
		drop_name(names, kernel, KERNEL_NAME_FOUND);
		kernel->name =
			name_table_add(&names->table, result->sources[SYMBOLS_SOURCE_TEXT].hash,
				       result->label, result->name);
		memcpy(kernel->sources, result->sources, sizeof(kernel->sources));
	}
	/* A name that was dropped while the search was stuck must be fetched anew. */
	kernel->due_ns = kernel->name ? now_ns + CONFIRM_NS : now_ns;
	kernel->retry_ns = 0;
}

static void collect_search(struct kernel_names *names, struct cached_process *process,
			   int64_t now_ns)
{
	const struct name_search *search = process->search;

	if (!process->worker || !worker_wait(process->worker, 0))
		return;
	for_each(result, search->kernels, search->kernel_count) {
		struct cached_kernel *kernel = find_kernel(process, result->address, false);

		if (kernel)
			store_result(names, kernel, result, search->has_failed, now_ns);
	}
	if (search->has_failed)
		process->problem = search->error;
	worker_abandon(process->worker);
	process->worker = NULL;
	process->search = NULL;
}

struct kernel_name kernel_names_lookup(struct kernel_names *names, struct process_id id,
				       uint64_t kernel_object)
{
	struct kernel_name answer = { .state = KERNEL_NAME_UNREADABLE };
	int64_t now_ns = clock_now_ns(names->clock);

	pthread_mutex_lock(&names->lock);
	struct cached_process *process = find_process(names, id);

	if (!process) {
		process = ARRAY_PUSH(names->processes, names->process_count);
		*process = (struct cached_process){ .id = id };
	}
	collect_search(names, process, now_ns);
	struct cached_kernel *kernel = find_kernel(process, kernel_object, true);

	if (kernel) {
		kernel->asked_ns = now_ns;
		answer.state = kernel->state;
	}
	if (kernel && kernel->name)
		text_format(answer.text, sizeof(answer.text), "%s",
			    name_table_text(&names->table, kernel->name));
	else
		text_format(answer.text, sizeof(answer.text), "%#" PRIx64, kernel_object);
	pthread_mutex_unlock(&names->lock);
	return answer;
}

static void forget_unused(struct kernel_names *names, int64_t now_ns)
{
	size_t kept_processes = 0;

	for_each(process, names->processes, names->process_count) {
		size_t kept = 0;

		for_each(kernel, process->kernels, process->kernel_count) {
			if (now_ns - kernel->asked_ns < FORGET_NS)
				process->kernels[kept++] = *kernel;
			else
				name_table_release(&names->table, kernel->name);
		}
		process->kernel_count = kept;
		if (kept || process->worker)
			names->processes[kept_processes++] = *process;
		else
			free(process->kernels);
	}
	names->process_count = kept_processes;
}

/* Returns whether any kernel of the process was due for a search. */
static bool begin_search(struct kernel_names *names, struct cached_process *process, int64_t now_ns)
{
	struct name_search search = { .root_fd = -1, .process = process->id };

	for_each(kernel, process->kernels, process->kernel_count) {
		if (kernel->due_ns > now_ns)
			continue;
		struct searched_kernel *wanted = ARRAY_PUSH(search.kernels, search.kernel_count);

		*wanted = (struct searched_kernel){ kernel->address, .has_name = kernel->name };
		memcpy(wanted->sources, kernel->sources, sizeof(wanted->sources));
	}
	if (!search.kernel_count)
		return false;
	files_ensure_dup(&search.root_fd, names->root_fd);
	process->search = memory_alloc(1, sizeof(search));
	*process->search = search;
	process->worker =
		worker_new("kernel-names", name_search_run, name_search_free, process->search);
	process->began_ns = now_ns;
	worker_begin(process->worker);
	return true;
}

/* Collects the searches that have ended and begins those that are due. */
static void advance_searches(struct kernel_names *names, int64_t now_ns)
{
	size_t recent = 0;

	for_each(process, names->processes, names->process_count) {
		collect_search(names, process, now_ns);
		recent += process->worker && now_ns - process->began_ns < SLOW_NS;
		if (!process->worker || now_ns - process->began_ns < STUCK_NS)
			continue;
		error_set(
			&process->problem, STATUS_FAILED,
			"a read of its memory hangs; look for a hung GPU or file system in dmesg");
		for_each(kernel, process->kernels, process->kernel_count)
			drop_name(names, kernel, KERNEL_NAME_UNREADABLE);
	}
	/* Each process moves to the back once it has begun, so that all get their turn. */
	for (size_t left = names->process_count, i = 0; left && recent < MOST_SEARCHES; left--) {
		struct cached_process *process = &names->processes[i];

		if (process->worker || !begin_search(names, process, now_ns)) {
			i++;
			continue;
		}
		struct cached_process begun = *process;

		memmove(process, process + 1, (names->process_count - 1 - i) * sizeof(begun));
		names->processes[names->process_count - 1] = begun;
		recent++;
	}
}

static bool has_kernel_in_state(const struct cached_process *process, enum kernel_name_state state)
{
	for_each(kernel, process->kernels, process->kernel_count)
		if (kernel->state == state)
			return true;
	return false;
}

bool kernel_names_fetch(struct kernel_names *names, int64_t timeout_ns)
{
	int64_t began_ns = clock_now_ns(&system_clock);

	pthread_mutex_lock(&names->lock);
	forget_unused(names, clock_now_ns(names->clock));
	for (;;) {
		bool is_pending = false;

		advance_searches(names, clock_now_ns(names->clock));
		for_each(process, names->processes, names->process_count)
			is_pending |= has_kernel_in_state(process, KERNEL_NAME_PENDING);
		pthread_mutex_unlock(&names->lock);
		if (!is_pending || clock_now_ns(&system_clock) - began_ns >= timeout_ns)
			return !is_pending;
		poll(NULL, 0, POLL_MS);
		pthread_mutex_lock(&names->lock);
	}
}

bool kernel_names_problem(struct kernel_names *names, struct process_id id, char *text, size_t size)
{
	pthread_mutex_lock(&names->lock);
	const struct cached_process *process = find_process(names, id);
	bool is_unreadable = process && has_kernel_in_state(process, KERNEL_NAME_UNREADABLE);
	bool is_full = process && process->kernel_count == SYMBOLS_MOST_KERNELS;

	if (is_unreadable)
		text_format(text, size, "%s", process->problem.text);
	else if (is_full)
		text_format(text, size, "it runs over %d kernels; only that many are named",
			    SYMBOLS_MOST_KERNELS);
	pthread_mutex_unlock(&names->lock);
	return is_unreadable || is_full;
}
