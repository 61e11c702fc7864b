/* Tests the reading of a queue's head and of barriers, on rings in this program's own memory. */
#include "support/unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/procfs.h"
#include "support/fake_ring.h"
#include "support/scratch_tree.h"

static struct job_memory memory;
static struct fake_ring *ring;
static size_t largest_read;
/* If this is set, it runs after each read, as the GPU and the job would. */
static void (*after_read)(void);

bool __real_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size);
bool __wrap_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size);

bool __wrap_job_memory_read(struct job_memory *from, uint64_t address, void *bytes, size_t size)
{
	bool is_read = __real_job_memory_read(from, address, bytes, size);

	largest_read = size > largest_read ? size : largest_read;
	if (after_read)
		after_read();
	return is_read;
}

static void open_own_memory(void)
{
	int root_fd = open("/", O_RDONLY | O_DIRECTORY);
	struct procfs_stat self;

	assert_true(procfs_read_stat(root_fd, getpid(), &self));
	assert_true(job_memory_open_guarded(&memory, root_fd, self.id));
	close(root_fd);
}

static int set_up(__attribute__((unused)) void **state)
{
	memory = (struct job_memory){ .fd = -1 };
	open_own_memory();
	ring = fake_ring_new();
	after_read = NULL;
	return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
	job_memory_close(&memory);
	fake_ring_free(ring);
	return largest_read >= 4096;
}

static struct ring_head read_head(struct ring place)
{
	struct ring_head head;

	ring_read_head(&memory, &place, &head);
	return head;
}

static enum head_state read_state(void)
{
	return read_head(fake_ring_place(ring)).state;
}

TEST(the_head_is_found_behind_a_lagging_index_and_across_the_end)
{
	assert_int_equal(read_state(), HEAD_NONE);
	ring->read_index = ring->write_index = 3 * FAKE_RING_SLOTS - 20;
	for (uint64_t i = 0; i < 60; i++)
		fake_ring_dispatch(ring, 0x1000 + i);
	for (uint64_t lag = 0; lag < 60; lag++) {
		struct ring_head head = read_head(fake_ring_place(ring));

		assert_int_equal(head.state, HEAD_FOUND);
		assert_int_equal(head.packet.dispatch.kernel_object, 0x1000 + lag);
		assert_int_equal(head.packet.dispatch.grid[1], 32);
		assert_int_equal(head.write_index - head.index, 60 - lag);
		fake_ring_invalidate(ring, ring->read_index + lag);
	}
	assert_int_equal(read_state(), HEAD_NONE);
}

TEST(the_runtime_says_where_the_ring_is_if_the_driver_does_not)
{
	struct ring place = fake_ring_place(ring);

	fake_ring_dispatch(ring, 7);
	place.base = place.bytes = 0;
	assert_int_equal(read_head(place).state, HEAD_UNSEEN);
	ring->base = (uintptr_t)ring->packets;
	ring->slots = FAKE_RING_SLOTS;
	assert_int_equal(read_head(place).packet.dispatch.kernel_object, 7);
}

TEST(hostile_indices_give_no_head_and_cost_few_reads)
{
	ring->write_index = UINT64_C(1) << 50;
	assert_int_equal(read_state(), HEAD_UNKNOWN);
	assert_in_range(memory.reads, 1, 8);
	ring->write_index = UINT64_MAX;
	assert_int_equal(read_state(), HEAD_UNKNOWN);
	ring->write_index = 0;
	ring->read_index = 1 << 20;
	assert_int_equal(read_state(), HEAD_UNKNOWN);
}

TEST(a_full_ring_still_has_a_head)
{
	fake_ring_dispatch(ring, 7);
	ring->write_index = FAKE_RING_SLOTS + 3;
	assert_int_equal(read_state(), HEAD_FOUND);
}

static void finish_everything(void)
{
	fake_ring_invalidate(ring, 0);
	ring->read_index = ring->write_index;
}

static void go_round_the_ring(void)
{
	ring->read_index += FAKE_RING_SLOTS;
	ring->write_index += FAKE_RING_SLOTS;
}

TEST(work_that_moves_on_during_the_read_counts_but_has_no_kernel)
{
	fake_ring_dispatch(ring, 7);
	after_read = go_round_the_ring;
	assert_int_equal(read_state(), HEAD_UNSEEN);
	after_read = finish_everything;
	assert_int_equal(read_state(), HEAD_UNSEEN);
}

static void submit_one(void)
{
	ring->write_index = 8;
}

TEST(a_read_index_that_passes_the_write_index_during_the_read_is_no_error)
{
	struct ring place = fake_ring_place(ring);
	struct ring_indices indices;

	ring->write_index = 6;
	ring->read_index = 7;
	assert_false(ring_read_indices(&memory, &place, &indices));
	after_read = submit_one;
	assert_true(ring_read_indices(&memory, &place, &indices));
	assert_true(indices.read == 7 && indices.write == 8 && indices.has_backlog);
}

TEST(a_backlog_has_finished_if_its_newest_packet_has)
{
	struct ring place = fake_ring_place(ring);
	struct ring_indices two = { 0, 2, true }, overfull = { 0, FAKE_RING_SLOTS + 1, true };

	fake_ring_dispatch(ring, 7);
	fake_ring_dispatch(ring, 7);
	fake_ring_invalidate(ring, 0);
	assert_false(ring_backlog_has_finished(&memory, &place, &two));
	assert_false(ring_backlog_has_finished(&memory, &place, &overfull));
	fake_ring_invalidate(ring, 1);
	assert_true(ring_backlog_has_finished(&memory, &place, &two));
}

TEST(a_pm4_read_index_wraps)
{
	uint64_t indices[2] = { 1024 + 5, 5 };
	struct ring place = { (uintptr_t)&indices[1], (uintptr_t)&indices[0], 0, 4096, true };

	assert_int_equal(read_head(place).state, HEAD_NONE);
	indices[0]++;
	assert_int_equal(read_head(place).state, HEAD_UNSEEN);
}

TEST(an_extended_dispatch_counts_clusters)
{
	uint8_t bytes[PACKET_BYTES] = { [2] = 3,  [4] = 64, [6] = 2,  [8] = 1,	[12] = 10, [16] = 3,
					[18] = 1, [20] = 4, [21] = 1, [22] = 1, [32] = 9 };
	struct packet packet;

	assert_true(packet_decode(bytes, &packet));
	assert_int_equal(packet.type, PACKET_DISPATCH);
	assert_int_equal(packet.dispatch.kernel_object, 9);
	assert_memory_equal(packet.dispatch.grid, ((int64_t[]){ 2560, 6, 1 }), 3 * sizeof(int64_t));
}

static struct head_record explain(struct fake_ring *other)
{
	struct work_queue queues[2] = {
		{ .plan = { .ring = fake_ring_place(ring), .id = known_int(0), .may_run = true } },
		{ .plan = { .ring = fake_ring_place(other), .id = known_int(4) } },
	};

	work_queue_read(&queues[0], &memory, 1);
	work_queue_read(&queues[1], &memory, 1);
	assert_false(work_queue_has_demand(&queues[0]));
	work_queue_explain_barrier(&queues[0], queues, 2, &memory);
	return queues[0].record;
}

TEST(a_barrier_names_the_queues_and_signals_that_it_still_waits_for)
{
	static int64_t done[2] = { 1, 0 }, by_queue[2] = { 1, 1 }, by_host[2] = { 1, 3 };
	struct fake_ring *other = fake_ring_new();
	uint64_t *barrier = fake_ring_add(ring, FAKE_BARRIER_AND);

	barrier[1] = (uintptr_t)done;
	barrier[2] = (uintptr_t)by_queue;
	barrier[4] = (uintptr_t)by_host;
	for (int i = 0; i < 100; i++)
		fake_ring_dispatch(other, 7);
	fake_ring_add(other, FAKE_BARRIER_VALUE)[7] = (uintptr_t)by_queue;
	struct head_record record = explain(other);

	assert_contains(record.waits_for, "queue 4 and signal 0x");
	assert_contains(record.waits_for, "(now 3)");
	assert_int_equal(record.waits_for_queue.value, 4);

	/* This waits for the value to be less than 3, and then less than 4. */
	memcpy(barrier, (uint64_t[]){ FAKE_BARRIER_VALUE, (uintptr_t)by_host, 3, UINT64_MAX, 2 },
	       40);
	record = explain(other);
	assert_contains(record.waits_for, "(now 3)");
	assert_false(record.waits_for_queue.known);
	barrier[2] = 4;
	record = explain(other);
	assert_string_equal(record.waits_for, "no signal");
	fake_ring_free(other);
}

TEST(a_device_mapping_and_a_whole_page_are_never_read)
{
	static uint8_t page[4096];
	struct address_range *device = memory.devices =
		realloc(memory.devices, sizeof(struct address_range));

	assert_false(__real_job_memory_read(&memory, (uintptr_t)page, page, sizeof(page)));
	*device = (struct address_range){ (uintptr_t)page + 64, (uintptr_t)page + 128 };
	memory.device_count = 1;
	assert_true(job_memory_read(&memory, device->start - 8, page, 8));
	assert_false(job_memory_read(&memory, device->start - 7, page, 8));
	assert_false(job_memory_read(&memory, device->end - 1, page, 8));
	assert_true(job_memory_read(&memory, device->end, page, 8));
}

TEST(device_mappings_are_told_from_memory)
{
	struct process_id id = { 77, 5 };
	int root_fd = scratch_tree_open();

	scratch_tree_add_process(id, 1, "job", "job", "/");
	scratch_tree_write("proc/77/mem", "");
	scratch_tree_write("proc/77/maps", "1000-2000 rw-s 0 00:05 1 /dev/dri/renderD128\n"
					   "2000-3000 rw-s 0 00:05 1 /dev/kfd\n"
					   "3000-4000 rw-s 0 00:05 1 /dev/zero (deleted)\n"
					   "4000-5000 rw-s 0 00:05 1 /dev/infiniband/uverbs0\n"
					   "5000-6000 rw-p 0 00:00 0\n");
	assert_true(job_memory_open_guarded(&memory, root_fd, id));
	assert_int_equal(memory.device_count, 2);
	assert_memory_equal(memory.devices, ((uint64_t[]){ 0x2000, 0x3000, 0x4000, 0x5000 }), 32);
	id.start_time++;
	assert_false(job_memory_open_guarded(&memory, root_fd, id));
	scratch_tree_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(the_head_is_found_behind_a_lagging_index_and_across_the_end),
		WITH_FIXTURE(the_runtime_says_where_the_ring_is_if_the_driver_does_not),
		WITH_FIXTURE(hostile_indices_give_no_head_and_cost_few_reads),
		WITH_FIXTURE(a_full_ring_still_has_a_head),
		WITH_FIXTURE(work_that_moves_on_during_the_read_counts_but_has_no_kernel),
		WITH_FIXTURE(a_read_index_that_passes_the_write_index_during_the_read_is_no_error),
		WITH_FIXTURE(a_backlog_has_finished_if_its_newest_packet_has),
		WITH_FIXTURE(a_pm4_read_index_wraps),
		cmocka_unit_test(an_extended_dispatch_counts_clusters),
		WITH_FIXTURE(a_barrier_names_the_queues_and_signals_that_it_still_waits_for),
		WITH_FIXTURE(a_device_mapping_and_a_whole_page_are_never_read),
		WITH_FIXTURE(device_mappings_are_told_from_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
