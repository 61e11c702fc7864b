/*
 * Tests how queues are judged, polled and watched. A plain file stands in for each process's
 * /proc/PID/mem, and a read of it can be made to block.
 */
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/activity/service_queues.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define MS NS_PER_MS
#define S NS_PER_S
#define WRITE_AT 56
#define READ_AT 128
#define RING_AT 4096
#define RING_BYTES 1024
#define QUEUE_STRIDE 8192
#define wait_until(condition)                                                                      \
	for (int64_t end_ns = clock_now_ns(&system_clock) + 60 * S; !(condition);                  \
	     loop_run_once(loop, clock_now_ns(&system_clock) + 10 * MS))                           \
	assert_true(clock_now_ns(&system_clock) < end_ns)

static int root_fd;
static struct loop *loop;
static struct arena *arena;
static _Atomic ino_t blocked_file;
static _Atomic int blocked_reads;
static sem_t unblocked;

__typeof__(pread) __wrap_pread, __real_pread;

ssize_t __wrap_pread(int fd, void *bytes, size_t size, off_t offset)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && status.st_ino == blocked_file) {
		blocked_reads++;
		sem_wait(&unblocked);
	}
	return __real_pread(fd, bytes, size, offset);
}

static int set_up(void **state)
{
	(void)state;
	root_fd = scratch_tree_open();
	loop = loop_new(&system_clock);
	arena = memory_alloc(1, sizeof(*arena));
	return sem_init(&unblocked, 0, 0);
}

static int tear_down(void **state)
{
	(void)state;
	arena_clear(arena);
	free(arena);
	loop_free(loop);
	scratch_tree_close();
	return 0;
}

/* Stores @value in the memory of @pid, and returns the file's inode. */
static ino_t store(pid_t pid, off_t address, uint64_t value)
{
	int fd = openat(root_fd, strbuf_format("proc/%d/mem", pid).text, O_WRONLY | O_CREAT, 0600);
	struct stat status;

	assert_int_equal(pwrite(fd, &value, sizeof(value), address), sizeof(value));
	assert_int_equal(fstat(fd, &status), 0);
	close(fd);
	return status.st_ino;
}

static struct process_id add_process(pid_t pid)
{
	struct process_id id = { pid, 77 };

	scratch_tree_add_process(id, 1, "service", "service", "/");
	store(pid, 2 * QUEUE_STRIDE, 0);
	return id;
}

static struct queue make_queue(int number)
{
	return (struct queue){ .type = QUEUE_COMPUTE,
			       .read_address = known_int(number * QUEUE_STRIDE + READ_AT),
			       .write_address = known_int(number * QUEUE_STRIDE + WRITE_AT) };
}

static bool wants_all(void *context, const struct process *process, const struct queue *queue)
{
	(void)context;
	(void)process;
	(void)queue;
	return true;
}

static struct service_queues make_service(void)
{
	return (struct service_queues){ loop, root_fd, wants_all, .changed = unit_ignore };
}

static void follow(struct service_queues *service, struct process_id id, struct queue *queues,
		   size_t count)
{
	struct process process = { .id = id, .queues = queues, .queue_count = count };

	service_queues_follow(service,
			      &(struct snapshot){ .processes = &process, .process_count = 1 });
}

static bool has_work(struct queue_work *work, uint64_t read, uint64_t write, int64_t now_ns)
{
	return queue_work_update(work, (struct ring_indices){ read, write, read != write }, now_ns);
}

TEST(a_backlog_or_a_recent_submission_is_work)
{
	struct queue_work work = { 0 };

	assert_false(has_work(&work, 5, 5, S));
	assert_true(has_work(&work, 6, 6, S + MS));
	assert_true(has_work(&work, 6, 6, S + 2 * MS));
	assert_false(has_work(&work, 6, 6, S + 3 * MS));
	assert_true(has_work(&work, 6, 7, 100 * S));
	assert_true(has_work(&work, 6, 7, 104 * S));
	assert_false(has_work(&work, 7, 7, 104 * S + MS));
}

TEST(a_queue_that_finishes_nothing_stops_counting_until_it_moves)
{
	struct queue_work work = { 0 };

	for (uint64_t second = 1; second < 100; second++)
		assert_true(has_work(&work, second, second + 9, (int64_t)second * S));
	assert_false(has_work(&work, 99, 108, 104 * S));
	assert_true(work.is_stuck);
	/* It parks at a new barrier after each request, which must not cost 5 s each time. */
	assert_true(has_work(&work, 108, 109, 200 * S));
	assert_false(has_work(&work, 108, 109, 200 * S + QUEUE_STUCK_AGAIN_NS));
	assert_false(has_work(&work, 109, 109, 201 * S));
	assert_true(has_work(&work, 109, 110, 202 * S));
	assert_true(has_work(&work, 109, 110, 206 * S));
}

TEST(a_read_index_that_trails_an_empty_ring_is_no_work)
{
	struct queue_poll poll = { .root_fd = root_fd };
	struct watched_queue queue = { add_process(10), READ_AT,    WRITE_AT,
				       RING_AT,		RING_BYTES, false };

	queue_poll_set(&poll, &queue, 1);
	store(10, READ_AT, 16);
	store(10, WRITE_AT, 19);
	store(10, RING_AT + 2 * 64, 0x0b02);
	assert_int_equal(queue_poll_read(&poll, S).state, QUEUES_BUSY);
	assert_int_equal(queue_poll_read(&poll, 2 * S).state, QUEUES_BUSY);
	/* A new list keeps the queue's history. */
	queue_poll_set(&poll, &queue, 1);
	assert_int_equal(queue_poll_read(&poll, 6 * S).stuck_pid, 10);
	store(10, RING_AT + 2 * 64, 1);
	for (int64_t now_ns = 7 * S; now_ns < 7 * S + 5 * MS; now_ns += MS) {
		struct queue_findings findings = queue_poll_read(&poll, now_ns);

		assert_int_equal(findings.state, QUEUES_IDLE);
		assert_int_equal(findings.stuck_pid, 0);
	}
	queue_poll_set(&poll, NULL, 0);
}

TEST(a_pm4_read_index_wraps)
{
	struct queue_poll poll = { .root_fd = root_fd };
	struct watched_queue queue = { add_process(10), 1024, 8, RING_AT, RING_BYTES, true };

	queue_poll_set(&poll, &queue, 1);
	store(10, 1024, 4);
	store(10, 8, RING_BYTES / 4 + 4);
	assert_int_equal(queue_poll_read(&poll, S).state, QUEUES_IDLE);
	store(10, 1024, 3);
	assert_int_equal(queue_poll_read(&poll, 2 * S).state, QUEUES_BUSY);
	queue_poll_set(&poll, NULL, 0);
}

TEST(new_queues_and_a_restart_are_followed)
{
	struct service_queues service = make_service();
	struct queue queues[] = { make_queue(0), make_queue(1) };
	struct process_id id = add_process(10);

	store(10, QUEUE_STRIDE + WRITE_AT, 1);
	follow(&service, id, queues, 1);
	wait_until(service_queues_state(&service) == QUEUES_IDLE);
	follow(&service, id, queues, 2);
	wait_until(service_queues_state(&service) == QUEUES_BUSY);
	follow(&service, add_process(11), queues, 2);
	wait_until(service_queues_state(&service) == QUEUES_IDLE);
	assert_null(service_queues_explain(&service, arena));
	follow(&service, id, NULL, 0);
	assert_null(service.watcher);
	assert_int_equal(service_queues_state(&service), QUEUES_UNKNOWN);
}

TEST(queues_that_cannot_be_read_are_unknown_with_the_reason)
{
	struct service_queues service = make_service();
	struct queue queues[] = { { .type = QUEUE_COMPUTE }, make_queue(0) };
	struct process_id id = add_process(10);

	follow(&service, id, queues, 1);
	assert_int_equal(service_queues_state(&service), QUEUES_UNKNOWN);
	assert_contains(service_queues_explain(&service, arena), "where process 10 keeps");
	follow(&service, id, queues, 2);
	wait_until(service_queues_state(&service) == QUEUES_IDLE);
	assert_contains(service_queues_explain(&service, arena), "where process 10 keeps");

	/* Another process has the pid by now, and its memory must not be read. */
	id.start_time++;
	follow(&service, id, &queues[1], 1);
	wait_until(service_queues_state(&service) == QUEUES_UNKNOWN);
	assert_contains(service_queues_explain(&service, arena), "process 10: No such process");
	service_queues_stop(&service);
}

TEST(a_blocked_read_stalls_no_other_service)
{
	struct service_queues blocked = make_service(), other = make_service();
	struct queue queue = make_queue(0);

	follow(&blocked, add_process(10), &queue, 1);
	follow(&other, add_process(11), &queue, 1);
	wait_until(service_queues_state(&blocked) == QUEUES_IDLE);
	blocked_file = store(10, READ_AT, 0);
	wait_until(blocked_reads);
	store(11, WRITE_AT, 1);
	wait_until(service_queues_state(&other) == QUEUES_BUSY);
	wait_until(service_queues_state(&blocked) == QUEUES_UNKNOWN);
	assert_contains(service_queues_explain(&blocked, arena), "blocked");
	service_queues_stop(&blocked);
	service_queues_stop(&other);
	blocked_file = 0;
	sem_post(&unblocked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_backlog_or_a_recent_submission_is_work),
		cmocka_unit_test(a_queue_that_finishes_nothing_stops_counting_until_it_moves),
		WITH_FIXTURE(a_read_index_that_trails_an_empty_ring_is_no_work),
		WITH_FIXTURE(a_pm4_read_index_wraps),
		WITH_FIXTURE(new_queues_and_a_restart_are_followed),
		WITH_FIXTURE(queues_that_cannot_be_read_are_unknown_with_the_reason),
		WITH_FIXTURE(a_blocked_read_stalls_no_other_service),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
