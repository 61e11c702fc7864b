#include "node/work/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/thread.h"
#include "node/work/pace.h"
#include "node/work/process_read.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A thread whose read has lasted this long is replaced, as long as there are not too many. */
#define BLOCKED_NS NS_PER_S
#define MOST_THREADS 16
/* After a slow read its process is left alone, so that it can take only a tenth of our time. */
#define SLOW_READ_NS (500 * NS_PER_MS)
#define REST_FACTOR 10
#define LONGEST_REST_NS (30 * NS_PER_S)
/* A process's memory is opened again after this long, to see its present device mappings. */
#define REOPEN_NS (30 * NS_PER_S)
#define RETRY_NS NS_PER_S
/* This many stay open, well within the usual limit of 1024 descriptors. */
#define MOST_OPEN_FILES 128
/* Opening a process's memory and reading its maps costs about as much as this many reads. */
#define READS_PER_OPEN 100
/* A barrier is explained in the second sample that sees it. */
#define FIRST_WATCHED_ROUNDS 2

struct sampled_process {
	struct work_process work;
	/* While this is set, the members below it belong to the thread that is reading. */
	bool is_being_read;
	bool has_left; /* it left during that read, so that thread frees it */
	int64_t read_began_ns, rests_until_ns;
	int open_error; /* an errno value, or 0 */

	struct job_memory memory;
	uint64_t opened_version;
	int64_t reopen_ns;
};

struct work_sampler {
	int root_fd;
	/* The lock guards all members below it. */
	pthread_mutex_t lock;
	pthread_cond_t plan_changed, round_ended;
	struct sampled_process **processes; /* by pid */
	size_t process_count;
	struct window window;
	bool keeps_everything;
	uint64_t round, watched_rounds;

	/* Only `thread` samples. Any other ends as soon as its read returns. */
	pthread_t thread;
	bool has_thread;
	const struct sampled_process *reading; /* what `thread` is reading, or NULL */
	int64_t reading_since_ns;
	int thread_count;
	bool is_freed; /* the owner has gone, so the last thread frees the sampler */
};

/* What one thread keeps to itself. */
struct sampling {
	struct work_sampler *sampler;
	struct process_read read;
	struct pace_timer timers[PACE_COUNT];
	unsigned short random[3];
};

static int64_t get_time_ns(void)
{
	return clock_now_ns(&system_clock);
}

static bool is_replaced(const struct work_sampler *sampler)
{
	return !sampler->has_thread || !pthread_equal(sampler->thread, pthread_self());
}

static void drop_process(struct sampled_process *process)
{
	process->has_left = true;
	if (process->is_being_read)
		return;
	work_process_release(&process->work);
	job_memory_close(&process->memory);
	free(process);
}

/* Unlocks the sampler, and frees it if neither its owner nor any thread is left. */
static void unlock_and_free_if_unused(struct work_sampler *sampler)
{
	bool is_last = sampler->is_freed && !sampler->thread_count;

	pthread_mutex_unlock(&sampler->lock);
	if (!is_last)
		return;
	pthread_cond_destroy(&sampler->plan_changed);
	pthread_cond_destroy(&sampler->round_ended);
	pthread_mutex_destroy(&sampler->lock);
	files_close(&sampler->root_fd);
	free(sampler);
}

/* Samples the process at @place, dropping the lock while it reads. Returns the number of reads. */
static size_t sample_process(struct sampling *self, size_t place, float seconds)
{
	struct work_sampler *sampler = self->sampler;
	struct sampled_process *process = sampler->processes[place];
	struct process_id id = process->work.id;
	int64_t now_ns = get_time_ns();
	int error = process->open_error;

	process->is_being_read = true;
	sampler->reading = process;
	sampler->reading_since_ns = process->read_began_ns = now_ns;
	pthread_mutex_unlock(&sampler->lock);
	process->memory.reads = 0;
	if (now_ns >= process->reopen_ns || process->opened_version != self->read.version) {
		error = job_memory_open_guarded(&process->memory, sampler->root_fd, id) ? 0 : errno;
		process->opened_version = self->read.version;
		process->reopen_ns = now_ns + (error ? RETRY_NS : REOPEN_NS);
	}
	process_read_run(&self->read, &process->memory, now_ns);
	size_t reads = process->memory.reads;

	if (place >= MOST_OPEN_FILES && !error) {
		job_memory_close(&process->memory);
		process->reopen_ns = 0;
		reads += READS_PER_OPEN;
	}
	int64_t took_ns = get_time_ns() - now_ns;

	pthread_mutex_lock(&sampler->lock);
	process->is_being_read = false;
	process->open_error = error;
	if (took_ns >= SLOW_READ_NS)
		process->rests_until_ns =
			now_ns + took_ns + MIN(REST_FACTOR * took_ns, LONGEST_REST_NS);
	if (!is_replaced(sampler)) {
		sampler->reading = NULL;
		process_read_apply(&self->read, &process->work, sampler->round, seconds, now_ns);
	}
	if (process->has_left)
		drop_process(process);
	return reads;
}

/* A process that could not be read may have had work, so it counts as a rival of the others. */
static void count_round(struct work_sampler *sampler, const bool *is_due, float seconds)
{
	uint16_t contenders[LIMIT_GPUS] = { 0 };

	for_each(process, sampler->processes, sampler->process_count) {
		for_each(use, (*process)->work.uses, (*process)->work.use_count) {
			if (is_due[use->gpu_index] && use->round != sampler->round)
				use->latest = DEMAND_UNKNOWN;
			if (use->latest != DEMAND_NONE)
				contenders[use->gpu_index]++;
		}
	}
	for_each(process, sampler->processes, sampler->process_count)
		for_each(use, (*process)->work.uses, (*process)->work.use_count)
			if (is_due[use->gpu_index] && !(*process)->work.is_held)
				gpu_use_count(use, contenders[use->gpu_index] - 1U, seconds);
}

/* The list may change during a read. A process that is then missed or read twice does no harm. */
static void run_round(struct sampling *self, enum pace pace, const uint8_t *gpu_paces)
{
	struct work_sampler *sampler = self->sampler;
	struct pace_timer *timer = &self->timers[pace];
	bool is_due[LIMIT_GPUS];
	size_t reads = 0;

	for (size_t i = 0; i < LIMIT_GPUS; i++)
		is_due[i] = gpu_paces[i] == pace;
	sampler->round++;
	for (size_t i = 0; i < sampler->process_count; i++) {
		const struct sampled_process *process = sampler->processes[i];

		if (!process->is_being_read && timer->due_ns >= process->rests_until_ns &&
		    process_read_prepare(&self->read, &process->work, is_due))
			reads += sample_process(self, i, timer->seconds);
		if (is_replaced(sampler))
			return;
	}
	count_round(sampler, is_due, timer->seconds);
	pace_schedule(timer, pace, reads, get_time_ns(), self->random);
	sampler->watched_rounds += pace == PACE_WATCHED;
	pthread_cond_signal(&sampler->round_ended);
}

/* Sets each GPU's pace, and returns the pace in use that is due first, or PACE_NONE. */
static enum pace choose_pace(struct sampling *self, uint8_t *gpu_paces, int64_t now_ns)
{
	const struct work_sampler *sampler = self->sampler;
	bool is_used[PACE_COUNT] = { false };
	enum pace next = PACE_NONE;

	for_each(process, sampler->processes, sampler->process_count)
		for_each(use, (*process)->work.uses, (*process)->work.use_count)
			gpu_paces[use->gpu_index] =
				(uint8_t)MAX(gpu_paces[use->gpu_index],
					     pace_needed(&(*process)->work, use, now_ns));
	for (size_t i = 0; i < LIMIT_GPUS; i++)
		is_used[gpu_paces[i]] = true;
	for (enum pace pace = PACE_STEADY; pace < PACE_COUNT; pace++) {
		struct pace_timer *timer = &self->timers[pace];

		if (!is_used[pace])
			*timer = (struct pace_timer){ 0 };
		else if (!timer->due_ns)
			pace_schedule(timer, pace, 0, now_ns, self->random);
		if (is_used[pace] && (!next || timer->due_ns < self->timers[next].due_ns))
			next = pace;
	}
	return next;
}

static void *run_thread(void *argument)
{
	struct work_sampler *sampler = argument;
	struct sampling self = { .sampler = sampler };
	int64_t seed = get_time_ns();

	memcpy(self.random, &seed, sizeof(self.random));
	pthread_mutex_lock(&sampler->lock);
	while (!is_replaced(sampler)) {
		uint8_t gpu_paces[LIMIT_GPUS] = { 0 };
		enum pace pace = choose_pace(&self, gpu_paces, get_time_ns());

		if (!thread_wait_until(&sampler->plan_changed, &sampler->lock,
				       pace ? self.timers[pace].due_ns : TIME_NEVER) &&
		    !is_replaced(sampler))
			run_round(&self, pace, gpu_paces);
	}
	process_read_release(&self.read);
	sampler->thread_count--;
	unlock_and_free_if_unused(sampler);
	return NULL;
}

struct work_sampler *work_sampler_new(int root_fd)
{
	struct work_sampler *sampler = memory_alloc(1, sizeof(*sampler));

	sampler->root_fd = -1;
	files_ensure_dup(&sampler->root_fd, root_fd);
	pthread_mutex_init(&sampler->lock, NULL);
	thread_init_condition(&sampler->plan_changed);
	thread_init_condition(&sampler->round_ended);
	sampler->window.began_ns[0] = get_time_ns();
	return sampler;
}

/* Tells the present thread to end. It is joined if it is not reading, since it then ends at once.
 */
static void stop_thread(struct work_sampler *sampler)
{
	sampler->has_thread = false;
	if (sampler->reading) {
		sampler->reading = NULL;
		pthread_detach(sampler->thread);
		return;
	}
	pthread_cond_signal(&sampler->plan_changed);
	pthread_mutex_unlock(&sampler->lock);
	pthread_join(sampler->thread, NULL);
	pthread_mutex_lock(&sampler->lock);
}

void work_sampler_free(struct work_sampler *sampler)
{
	pthread_mutex_lock(&sampler->lock);
	if (sampler->has_thread)
		stop_thread(sampler);
	for_each(process, sampler->processes, sampler->process_count)
		drop_process(*process);
	free(sampler->processes);
	sampler->is_freed = true;
	unlock_and_free_if_unused(sampler);
}

static void ensure_thread(struct work_sampler *sampler, int64_t now_ns)
{
	if (sampler->reading && now_ns - sampler->reading_since_ns >= BLOCKED_NS)
		stop_thread(sampler);
	if (sampler->has_thread || !sampler->process_count || sampler->thread_count >= MOST_THREADS)
		return;
	sampler->thread = thread_start("work", run_thread, sampler);
	sampler->has_thread = true;
	sampler->thread_count++;
}

/* Makes the list of processes that of @plans, and keeps those that were there already. */
static void merge_processes(struct work_sampler *sampler, const struct process_plan *plans,
			    size_t count)
{
	struct sampled_process **merged = memory_alloc(count, sizeof(struct sampled_process *));
	size_t place = 0;

	for_each(old, sampler->processes, sampler->process_count) {
		while (place < count && plans[place].id.pid < (*old)->work.id.pid)
			place++;
		if (place < count && process_id_equal(plans[place].id, (*old)->work.id))
			merged[place] = *old;
		else
			drop_process(*old);
	}
	for_each(process, merged, count) {
		if (!*process) {
			*process = memory_alloc(1, sizeof(**process));
			(*process)->memory.fd = -1;
		}
	}
	free(sampler->processes);
	sampler->processes = merged;
	sampler->process_count = count;
}

void work_sampler_follow(struct work_sampler *sampler, const struct process_plan *plans,
			 size_t count, int64_t timeout_ns)
{
	int64_t now_ns = get_time_ns();
	bool has_new_queues = false, has_new_watch = false;

	pthread_mutex_lock(&sampler->lock);
	merge_processes(sampler, plans, count);
	for (size_t i = 0; i < count; i++) {
		struct work_process *process = &sampler->processes[i]->work;
		uint64_t version = process->version;

		has_new_watch |= plans[i].is_watched && !process->is_watched;
		work_process_follow(process, &plans[i], now_ns);
		has_new_queues |= process->version != version;
	}
	ensure_thread(sampler, now_ns);
	if (has_new_queues || has_new_watch)
		pthread_cond_signal(&sampler->plan_changed);
	for (uint64_t wanted = sampler->watched_rounds + FIRST_WATCHED_ROUNDS;
	     has_new_watch && sampler->watched_rounds < wanted &&
	     thread_wait_until(&sampler->round_ended, &sampler->lock, now_ns + timeout_ns);)
		;
	pthread_mutex_unlock(&sampler->lock);
}

void work_sampler_keep_everything(struct work_sampler *sampler)
{
	pthread_mutex_lock(&sampler->lock);
	for_each(process, sampler->processes,
		 sampler->keeps_everything ? 0 : sampler->process_count)
		work_process_restart(&(*process)->work);
	sampler->keeps_everything = true;
	pthread_mutex_unlock(&sampler->lock);
}

static const char *describe_problem(const struct work_sampler *sampler,
				    const struct sampled_process *process, int64_t now_ns,
				    char *text, size_t size)
{
	pid_t pid = process->work.id.pid;

	if (process->is_being_read ? now_ns - process->read_began_ns >= BLOCKED_NS
				   : now_ns < process->rests_until_ns)
		return text_format(text, size,
				   "reading the queues of process %d blocks; its demand is unknown "
				   "until its memory answers again",
				   pid);
	if (!sampler->has_thread)
		return text_format(text, size,
				   "reading the queues of %d processes blocks; demand is unknown "
				   "until one of them answers or ends",
				   MOST_THREADS);
	if (!process->open_error || process->open_error == ESRCH || process->open_error == ENOENT)
		return NULL;
	return text_format(text, size, "cannot read the queues of process %d: %s; %s", pid,
			   strerror(process->open_error),
			   process->open_error == EMFILE ? "raise the limit with `ulimit -n`"
							 : "that takes root with CAP_SYS_PTRACE");
}

void work_sampler_report(struct work_sampler *sampler, work_visitor *visit, void *context)
{
	int64_t now_ns = get_time_ns();
	char text[160];

	pthread_mutex_lock(&sampler->lock);
	size_t parts = window_count_parts(&sampler->window, now_ns);
	bool shifts = !sampler->keeps_everything && window_advance(&sampler->window, now_ns);

	for_each(process, sampler->processes, sampler->process_count) {
		visit(context, &(*process)->work, parts,
		      describe_problem(sampler, *process, now_ns, text, sizeof(text)));
		if (shifts)
			work_process_shift(&(*process)->work);
	}
	pthread_mutex_unlock(&sampler->lock);
}
