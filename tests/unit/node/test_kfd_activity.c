/*
 * Tests the reading of queue indices, and the states and rates that follow, on real process memory:
 * two variables of this test stand in for a queue's indices.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/procfs.h"
#include "fd_shortage.h"
#include "node/kfd/kfd_publish.h"
#include "node/kfd/kfd_reader.h"
#include "qos/settings.h"
#include "support/unit.h"

#define RING_WORDS 1024

struct fixture {
	struct settings settings;
	struct source_context context;
	struct kfd_state kfd;
	struct kfd_reader reader;
	struct kfd_process process;
	struct kfd_queue queue;
	uint64_t read, write;
	struct snapshot *snapshot;
};

static int set_up(void **state)
{
	struct fixture *own = *state = calloc(1, sizeof(*own));
	struct procfs_stat stat;

	assert_non_null(own);
	own->context = (struct source_context){ .settings = &own->settings,
						.root_fd = open("/", O_RDONLY | O_CLOEXEC) };
	assert_true(procfs_read_stat(own->context.root_fd, getpid(), &stat));
	own->queue = (struct kfd_queue){
		.type = QUEUE_COMPUTE,
		.ring_bytes = known_int(RING_WORDS * sizeof(uint32_t)),
		.ring = { .format = RING_AQL,
			  .read_address = known_int((intptr_t)&own->read),
			  .write_address = known_int((intptr_t)&own->write) },
	};
	own->process = (struct kfd_process){ stat.id, .queues = &own->queue, .queue_count = 1 };
	own->kfd = (struct kfd_state){ .context = &own->context,
				       .request.timeout_ns = 60 * NS_PER_S,
				       .table = { .processes = &own->process, .count = 1 } };
	kfd_reader_init(&own->reader, &activity_reader_ops, &own->kfd);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *own = *state;

	kfd_reader_close(&own->reader);
	snapshot_release(own->snapshot);
	close(own->context.root_fd);
	free(own);
	return 0;
}

static const struct process *sample(struct fixture *own, uint64_t read, uint64_t write)
{
	own->read = read;
	own->write = write;
	kfd_reader_run(&own->reader);
	snapshot_release(own->snapshot);
	own->snapshot = draft_new();
	kfd_publish(own->snapshot, &own->kfd);
	return own->snapshot->processes;
}

TEST(aql_gives_packets)
{
	assert_false(sample(*state, 1, 4)->packets_per_s.known);
	const struct process *process = sample(*state, 3, 9);

	assert_true(process->packets_per_s.value > 0);
	assert_int_equal(process->backlog_packets.value, 6);
	assert_int_equal(sample(*state, 10, 9)->state, PROCESS_UNKNOWN);
}

TEST(pm4_gives_a_state_but_no_packets)
{
	struct fixture *own = *state;

	own->queue.ring.format = RING_PM4;
	sample(own, 1000, 1000);
	const struct process *process = sample(own, 8, RING_WORDS + 8);

	assert_int_equal(process->state, PROCESS_BUSY);
	assert_false(process->packets_per_s.known || process->backlog_packets.known);
	assert_int_equal(sample(own, 8, RING_WORDS + 8)->state, PROCESS_IDLE);
}

TEST(a_read_index_that_trails_finished_packets_is_no_stall)
{
	static uint64_t packets[RING_WORDS / 16][8] = { { 1 }, { 1 }, { 0x0b02 } };
	struct fixture *own = *state;

	own->queue.ring.base = known_int((intptr_t)packets);
	sample(own, 0, 3);
	assert_int_equal(sample(own, 0, 3)->state, PROCESS_STALLED);
	packets[2][0] = 1;
	assert_int_equal(sample(own, 0, 3)->state, PROCESS_IDLE);
}

TEST(a_reused_pid_is_not_read)
{
	struct fixture *own = *state;

	own->process.id.start_time++;
	assert_false(sample(own, 1, 2)->queues[0].read_index.known);
}

TEST(indices_are_read_after_a_shortage_of_descriptors)
{
	struct rlimit usual = fd_shortage_begin();
	bool was_read = sample(*state, 1, 2)->queues[0].read_index.known;

	fd_shortage_end(usual);
	assert_false(was_read);
	assert_int_equal(sample(*state, 1, 2)->queues[0].read_index.value, 1);
}

/* Lets a producer and a GPU go round the ring many times, at random speeds. */
static void walk_ring(struct fixture *own, enum ring_format format, unsigned short seed[3])
{
	uint64_t write = (uint64_t)nrand48(seed) << nrand48(seed) % 20, done = write;
	uint64_t wrap = format == RING_PM4 ? RING_WORDS : UINT64_MAX;

	own->queue.ring.format = format;
	own->queue.progress = (struct queue_progress){ 0 };
	sample(own, done % wrap, write);
	for (int step = 0; step < 200; step++) {
		uint64_t backlog = write - done, room = RING_WORDS - 1 - backlog;
		uint64_t added = nrand48(seed) % 2 ? (uint64_t)nrand48(seed) % (room + 1) : 0;
		uint64_t choices[] = { 0, backlog + added, (backlog + added) / 2 };
		uint64_t completed = choices[nrand48(seed) % 3];

		write += added;
		done += completed;
		const struct process *process = sample(own, done % wrap, write);

		assert_int_equal(own->queue.progress.latest.has_backlog, write > done);
		assert_int_equal(process->state == PROCESS_IDLE, !completed && write == done);
		assert_true(process->state == PROCESS_BUSY || !completed);
		if (format == RING_AQL) {
			assert_int_equal(process->backlog_packets.value, write - done);
			assert_int_equal(process->packets_per_s.value > 0, completed > 0);
		}
	}
}

TEST(any_walk_round_a_ring_gives_the_true_state_and_backlog)
{
	unsigned short seed[3] = { 3, 1, 4 };

	for (int round = 0; round < 10; round++)
		walk_ring(*state, round % 2 ? RING_PM4 : RING_AQL, seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(aql_gives_packets),
		WITH_FIXTURE(pm4_gives_a_state_but_no_packets),
		WITH_FIXTURE(a_read_index_that_trails_finished_packets_is_no_stall),
		WITH_FIXTURE(a_reused_pid_is_not_read),
		WITH_FIXTURE(indices_are_read_after_a_shortage_of_descriptors),
		WITH_FIXTURE(any_walk_round_a_ring_gives_the_true_state_and_backlog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
