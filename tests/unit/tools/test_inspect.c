/* Tests the sentence with which `inspect` ends, for each situation that a job can be in. */
#include "support/unit.h"

#include "qos/memory.h"
#include "tools/inspect/situation.h"
#include "tools/inspect/summary.h"

#define RANKS 8
#define STILL_MS 1000
#define COLLECTIVE "ncclDevKernel_Generic"

static struct inspected_process ranks[RANKS];
static struct queue queues[RANKS][2];
static struct queue_head heads[RANKS][2];
static struct snapshot snapshot;
static struct inspection inspection;

/* Eight idle ranks, with two queues each. */
static int set_up(void **state)
{
	(void)state;
	for (int i = 0; i < RANKS; i++) {
		queues[i][0] = queues[i][1] = (struct queue){ .waiting_packets = known_int(0) };
		ranks[i] = (struct inspected_process){
			.process = { .id.pid = 4208 + i,
				     .rank = known_int(i),
				     .launcher_pid = known_int(1),
				     .queues = queues[i],
				     .queue_count = 2 },
			.quiet_ms = 2000,
		};
	}
	snapshot = (struct snapshot){ 0 };
	inspection = (struct inspection){ .processes = ranks,
					  .process_count = RANKS,
					  .snapshot = &snapshot };
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	return 0;
}

static void put_head(int rank, int queue, struct queue_head head)
{
	heads[rank][queue] = head;
	queues[rank][queue] =
		(struct queue){ .waiting_packets = known_int(1), .head = &heads[rank][queue] };
}

static void put_kernel(int first_rank, int last_rank, const char *name, int64_t age_ms)
{
	for (int rank = first_rank; rank <= last_rank; rank++)
		put_head(rank, 0, (struct queue_head){ PACKET_DISPATCH, age_ms, .kernel = name });
}

static void assert_summary(const char *expected)
{
	for_each(rank, ranks, inspection.process_count)
		situation_decide(rank, STILL_MS, rank->process.name);
	struct strbuf summary = summary_write(&inspection);

	assert_string_equal(summary.text, expected);
}

TEST(a_collective_that_waits_for_an_idle_rank)
{
	put_kernel(0, 2, COLLECTIVE, 42900);
	put_kernel(4, 7, COLLECTIVE, 50000);
	put_head(0, 1, (struct queue_head){ PACKET_BARRIER, 60000, .waits_for = "queue 0" });
	assert_summary("7 of 8 ranks have had " COLLECTIVE " at the head of a queue for at least "
		       "42 s; rank 3 (pid 4211) is idle.");
	ranks[3].process.name = "stopped";
	assert_summary("7 of 8 ranks have had " COLLECTIVE " at the head of a queue for at least "
		       "42 s; rank 3 (pid 4211) is idle, and stopped by a signal or a debugger.");
}

TEST(every_local_rank_in_one_kernel)
{
	put_kernel(0, 7, COLLECTIVE, 2000);
	ranks[0].process.world_size = known_int(16);
	assert_summary("all 8 ranks on this node have had " COLLECTIVE
		       " at the head of a queue for at least 2 s.");
}

TEST(ranks_in_different_kernels)
{
	put_kernel(0, 0, "a", 2000);
	put_kernel(1, 1, "b", 2000);
	put_kernel(2, 2, "0x7f00", 2000);
	put_kernel(3, 3, "0x7e00", 2000);
	put_kernel(4, 7, "c", 3000);
	assert_summary("4 of 8 ranks have had c at the head of a queue for at least 3 s; "
		       "rank 2 (pid 4210) and rank 3 (pid 4211) have had an unnamed kernel at the "
		       "head of a queue for at least 2 s; rank 0 (pid 4208) and rank 1 (pid 4209) "
		       "have had other kernels at the head of a queue for at least 2 s.");
}

TEST(a_hold_or_an_eviction_comes_before_the_kernel_that_it_keeps_waiting)
{
	struct hold hold = { "alice", "console", .left_ms = known_int(25000) };

	put_kernel(0, 7, COLLECTIVE, 2000);
	ranks[7].process.state = PROCESS_OFF_RUNLIST;
	assert_summary("rank 7 (pid 4215) is off the runlist: evicted, or suspended by a debugger; "
		       "7 of 8 ranks have had " COLLECTIVE
		       " at the head of a queue for at least 2 s.");
	for_each(rank, ranks, RANKS)
		rank->process.hold = &hold;
	assert_summary("all 8 ranks are held by alice, for up to 25 s more.");
	hold = (struct hold){ "root", .kind = "governor" };
	assert_summary("all 8 ranks are held by the governor.");
	hold = (struct hold){ 0 };
	assert_summary("all 8 ranks are held.");
}

TEST(a_barrier_that_waits_for_a_signal_is_the_one_that_counts)
{
	inspection.process_count = 1;
	ranks[0].process.rank.known = false;
	put_head(0, 0,
		 (struct queue_head){ PACKET_BARRIER, 3000, .waits_for = "queue 1",
				      .waits_for_queue = known_int(1) });
	put_head(0, 1, (struct queue_head){ PACKET_BARRIER, 2000, .waits_for = "signal 0x40" });
	assert_summary("pid 4208 has had a barrier at the head of a queue for at least 2 s, "
		       "waiting for signal 0x40.");
	put_kernel(0, 0, "gemm", 3);
	assert_summary("pid 4208 is making progress.");
}

TEST(a_long_kernel_beside_moving_queues_is_not_called_stuck)
{
	inspection.process_count = 2;
	put_kernel(0, 1, "persistent", 2000);
	ranks[0].has_moved = ranks[1].has_moved = true;
	ranks[0].quiet_ms = ranks[1].quiet_ms = 0;
	assert_summary("both ranks have had persistent at the head of a queue for at least 2 s, "
		       "while other queues make progress.");
}

TEST(a_copy_that_does_not_finish_is_not_idleness)
{
	inspection.process_count = 1;
	ranks[0].has_waiting_copy = true;
	assert_summary("rank 0 (pid 4208) has had a copy or other work at the head of a queue for "
		       "at least 2 s.");
}

TEST(a_failed_qp_and_its_port_come_first)
{
	const struct qp qps[] = { { "mlx5_0", known_int(1), 11, .state = QP_RTS },
				  { "mlx5_0", known_int(1), 12, .state = QP_ERR } };
	struct rdma_port ports[] = { { "mlx5_0", 1, .state = "DOWN" },
				     { "mlx5_1", 1, .state = "DOWN" } };

	put_kernel(0, 7, "k", 2000);
	ranks[5].qps = qps;
	ranks[5].qp_count = 2;
	snapshot.rdma = (struct rdma){ .ports = ports, .port_count = 2 };
	assert_summary("rank 5 (pid 4213) has 1 QP in error (mlx5_0 LQPN 12); port mlx5_0/1, on "
		       "which the job has QPs, is DOWN; all 8 ranks have had k at the head of a "
		       "queue for at least 2 s.");
}

TEST(a_healthy_job_and_what_slows_it)
{
	struct kernel_time gemm = { "gemm", 60 };
	struct governed_job job = { 4208, .governed = true, .kept_percent = known_real(40) };
	struct governor_status governor = { .jobs = &job, .job_count = 1 };

	/* Its kernels are so short that its queues are empty at the last look. */
	for_each(rank, ranks, RANKS) {
		rank->has_moved = true;
		rank->quiet_ms = 0;
		rank->process.kernels = &gemm;
		rank->process.kernel_count = 1;
	}
	assert_summary("all 8 ranks are making progress, most often with gemm at the head of a "
		       "queue (60%).");
	ranks[0].process.kernel_count = 0;
	ranks[1].newly_evicted_ms = known_int(300);
	snapshot.governor = &governor;
	assert_summary("all 8 ranks are making progress; rank 1 (pid 4209) lost 300 ms to "
		       "evictions; the governor lets the job run 40% of the time.");
}

TEST(a_job_that_has_just_finished_its_work)
{
	assert_summary("all 8 ranks are idle.");
	ranks[2].has_moved = true;
	ranks[2].quiet_ms = 1500;
	ranks[2].process.launcher_pid.known = false;
	assert_summary("all 8 processes are idle, and last finished work 1.5 s ago.");
}

TEST(a_queue_that_was_not_read_is_never_idle)
{
	static struct source_status problem = { "mqds", .reason = "it takes root; use sudo" };

	inspection.problems = &problem;
	inspection.problem_count = 1;
	queues[6][1].waiting_packets.known = false;
	assert_summary("7 of 8 ranks are idle; rank 6 (pid 4214) has queues that cannot be read "
		       "(it takes root; use sudo).");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_collective_that_waits_for_an_idle_rank),
		WITH_FIXTURE(every_local_rank_in_one_kernel),
		WITH_FIXTURE(ranks_in_different_kernels),
		WITH_FIXTURE(a_hold_or_an_eviction_comes_before_the_kernel_that_it_keeps_waiting),
		WITH_FIXTURE(a_barrier_that_waits_for_a_signal_is_the_one_that_counts),
		WITH_FIXTURE(a_long_kernel_beside_moving_queues_is_not_called_stuck),
		WITH_FIXTURE(a_copy_that_does_not_finish_is_not_idleness),
		WITH_FIXTURE(a_failed_qp_and_its_port_come_first),
		WITH_FIXTURE(a_healthy_job_and_what_slows_it),
		WITH_FIXTURE(a_job_that_has_just_finished_its_work),
		WITH_FIXTURE(a_queue_that_was_not_read_is_never_idle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
