/*
 * Tests how samples add up to demand and share, and the thread that takes them. The jobs are child
 * processes that share a ring with the test.
 */
#include "support/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/procfs.h"
#include "node/work/pace.h"
#include "node/work/sampler.h"
#include "qos/memory.h"
#include "support/fake_ring.h"

#define JOBS 3
#define DEADLINE_NS (60 * NS_PER_S)

static struct job {
	struct fake_ring *ring;
	struct queue_plan queue;
	struct gpu_load load;
	bool has_problem;
	size_t kernel_count;
} jobs[JOBS];
static struct process_plan plans[JOBS];
static struct work_sampler *sampler;
/* A read of this address does not return for as long as it stays here. */
static _Atomic uint64_t blocked_address;

bool __real_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size);
bool __wrap_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size);

bool __wrap_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size)
{
	while (address == blocked_address)
		poll(NULL, 0, 1);
	return __real_job_memory_read(from, address, bytes, size);
}

static int compare_plans(const void *one, const void *other)
{
	return COMPARE(((const struct process_plan *)one)->id.pid,
		       ((const struct process_plan *)other)->id.pid);
}

/* The first two jobs share a GPU, and the third has its own. */
static int set_up(__attribute__((unused)) void **state)
{
	int root_fd = open("/", O_RDONLY | O_DIRECTORY);
	struct procfs_stat child;

	for_each(job, jobs, JOBS)
		*job = (struct job){ .ring = fake_ring_new() };
	for_each(plan, plans, JOBS) {
		pid_t pid = fork();

		while (!pid && !prctl(PR_SET_PDEATHSIG, SIGKILL))
			pause();
		assert_true(procfs_read_stat(root_fd, pid, &child));
		*plan = (struct process_plan){ .id = child.id, .queue_count = 1 };
	}
	array_sort(plans, JOBS, sizeof(*plans), compare_plans);
	for (int i = 0; i < JOBS; i++) {
		jobs[i].queue = (struct queue_plan){ .ring = fake_ring_place(jobs[i].ring),
						     .gpu_id = 100 + i / 2,
						     .gpu_index = i / 2,
						     .may_run = true };
		plans[i].queues = &jobs[i].queue;
	}
	sampler = work_sampler_new(root_fd);
	close(root_fd);
	return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
	work_sampler_free(sampler);
	blocked_address = 0;
	for (int i = 0; i < JOBS; i++) {
		kill(plans[i].id.pid, SIGKILL);
		waitpid(plans[i].id.pid, NULL, 0);
		fake_ring_free(jobs[i].ring);
	}
	return 0;
}

static void note_job(void *context, const struct work_process *process, size_t parts,
		     const char *problem)
{
	struct job *job = (*(struct job **)context)++;

	job->load = work_process_load(process, process->uses, parts);
	job->has_problem = problem != NULL;
	job->kernel_count = process->kernel_count;
}

static void refresh(int64_t deadline_ns)
{
	struct job *next = jobs;

	assert_true(clock_now_ns(&system_clock) < deadline_ns);
	work_sampler_follow(sampler, plans, JOBS, 0);
	poll(NULL, 0, 5);
	work_sampler_report(sampler, note_job, &next);
}

#define REFRESH_UNTIL(condition)                                                                   \
	for (int64_t deadline_ns = clock_now_ns(&system_clock) + DEADLINE_NS; !(condition);)       \
	refresh(deadline_ns)

static void assert_percent(struct opt_real percent, int expected)
{
	assert_true(percent.known);
	assert_int_equal((int)(10 * percent.value + 0.5), 10 * expected);
}

TEST(only_jobs_on_one_gpu_overlap_and_only_a_watched_one_has_kernels)
{
	for_each(job, jobs, JOBS)
		fake_ring_dispatch(job->ring, 7);
	plans[2].is_watched = true;
	REFRESH_UNTIL(jobs[0].load.demand_percent.known && jobs[2].load.demand_percent.known);
	assert_percent(jobs[0].load.demand_percent, 100);
	assert_percent(jobs[0].load.overlap_percent, 100);
	assert_false(jobs[0].load.share_percent.known);
	assert_percent(jobs[2].load.share_percent, 100);
	assert_int_equal(jobs[0].kernel_count, 0);
	assert_int_equal(jobs[2].kernel_count, 1);
}

TEST(a_barrier_and_a_queue_that_may_not_run_are_no_demand)
{
	fake_ring_dispatch(jobs[0].ring, 7);
	fake_ring_dispatch(jobs[1].ring, 7);
	jobs[1].queue.may_run = false;
	fake_ring_add(jobs[2].ring, FAKE_BARRIER_AND);
	REFRESH_UNTIL(jobs[1].load.demand_percent.known && jobs[2].load.demand_percent.known);
	assert_percent(jobs[0].load.share_percent, 100);
	assert_percent(jobs[1].load.demand_percent, 0);
	assert_percent(jobs[2].load.demand_percent, 0);
}

TEST(a_read_that_blocks_costs_only_that_job_its_figures)
{
	for_each(job, jobs, JOBS)
		fake_ring_dispatch(job->ring, 7);
	blocked_address = (uintptr_t)jobs[0].ring->packets;
	REFRESH_UNTIL(jobs[1].load.demand_percent.known && jobs[2].load.demand_percent.known);
	assert_true(jobs[0].has_problem);
	assert_false(jobs[0].load.demand_percent.known);
	assert_percent(jobs[1].load.demand_percent, 100);
	assert_false(jobs[1].load.share_percent.known);
	assert_percent(jobs[2].load.share_percent, 100);
}

static void add_samples(struct gpu_use *use, int count, enum demand demand, unsigned rivals)
{
	gpu_use_note(use, demand, 0);
	while (count--)
		gpu_use_count(use, rivals, 0.01F);
}

TEST(a_small_overlap_is_split_and_a_large_one_is_not)
{
	struct work_process process = { 0 };
	struct gpu_use use = { 0 };

	add_samples(&use, 3, DEMAND_NONE, 0);
	add_samples(&use, 50, DEMAND_UNKNOWN, 0);
	assert_false(work_process_load(&process, &use, 1).demand_percent.known);
	add_samples(&use, 47, DEMAND_NONE, 1);
	add_samples(&use, 30, DEMAND_SOME, 0);
	add_samples(&use, 20, DEMAND_SOME, 1);
	assert_percent(work_process_load(&process, &use, 1).demand_percent, 50);
	assert_percent(work_process_load(&process, &use, 1).share_percent, 40);
	add_samples(&use, 2, DEMAND_SOME, 1);
	assert_false(work_process_load(&process, &use, 1).share_percent.known);
	process.is_held = true;
	assert_percent(work_process_load(&process, &use, 1).demand_percent, 0);
}

TEST(the_window_is_ten_seconds_or_one_refresh)
{
	static const struct {
		int refresh_ms, seconds;
	} cases[] = { { 100, 10 }, { 1000, 10 }, { 5000, 10 }, { 60000, 60 } };

	for_each(each, cases, ARRAY_SIZE(cases)) {
		struct window window = { 0 };
		struct window_sum sum = { 0 };
		double total = 0;

		for (int64_t i = 1; i <= 200; i++) {
			int64_t now_ns = i * each->refresh_ms * NS_PER_MS;

			sum.seconds[0] += (float)each->refresh_ms / 1000;
			total = window_total(&sum, window_count_parts(&window, now_ns));
			if (window_advance(&window, now_ns))
				window_shift(&sum);
		}
		assert_in_range((int)(10 * total), 9 * each->seconds, 11 * each->seconds);
	}
}

/* The job is busy for the first quarter of a cycle that is as long as the sampler's own period. */
TEST(a_job_in_step_with_the_sampler_is_measured_fairly)
{
	unsigned short random[3] = { 1, 2, 3 };
	struct pace_timer timer = { 0 };
	int busy = 0;

	for (int i = 0; i < 10000; i++) {
		pace_schedule(&timer, PACE_VARYING, 1, timer.due_ns, random);
		int64_t period_ns = timer.period_end_ns / (i + 1);

		busy += timer.due_ns % period_ns < period_ns / 4;
	}
	assert_in_range(busy, 2300, 2700);
	pace_schedule(&timer, PACE_VARYING, 8000, timer.due_ns, random);
	assert_int_equal((int)timer.seconds, 2);
}

TEST(a_job_cannot_grow_the_table_of_kernels_without_limit)
{
	struct work_process process = { 0 };
	struct work_queue queue = { .plan.may_run = true,
				    .record.head = { HEAD_FOUND, { .type = PACKET_DISPATCH } } };

	for (int i = 0; i < 3 * WORK_MOST_KERNELS; i++) {
		queue.record.head.packet.dispatch.kernel_object++;
		work_process_count_kernel(&process, &queue, 1);
	}
	assert_int_equal(process.kernel_count, WORK_MOST_KERNELS);
	assert_int_equal((int)window_total(&process.kernel_total, 1), 3 * WORK_MOST_KERNELS);
	for (int i = 0; i < WINDOW_PARTS; i++)
		work_process_shift(&process);
	assert_int_equal(process.kernel_count, 0);
	work_process_release(&process);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(only_jobs_on_one_gpu_overlap_and_only_a_watched_one_has_kernels),
		WITH_FIXTURE(a_barrier_and_a_queue_that_may_not_run_are_no_demand),
		WITH_FIXTURE(a_read_that_blocks_costs_only_that_job_its_figures),
		cmocka_unit_test(a_small_overlap_is_split_and_a_large_one_is_not),
		cmocka_unit_test(the_window_is_ten_seconds_or_one_refresh),
		cmocka_unit_test(a_job_in_step_with_the_sampler_is_measured_fairly),
		cmocka_unit_test(a_job_cannot_grow_the_table_of_kernels_without_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
