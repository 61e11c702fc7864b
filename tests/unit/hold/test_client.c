/*
 * The hold client against holders that the test plays, each at the other end of a socket pair. It
 * checks that nothing which is slow or unanswered delays a suspend or a resume.
 */
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/loop.h"
#include "hold/client/holder_process.h"
#include "hold/client/holders.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"
#include "support/unit.h"

#define DEADLINE_NS (60 * NS_PER_S)

/* The pids. Starting a holder for SLOW_START blocks, and HELD_BY_OTHER has one already. */
enum {
	FIRST_RANK = 2,
	SECOND_RANK,
	SLOW_START,
	HELD_BY_OTHER,
	PID_COUNT
};

static struct loop *loop;
static struct holders *holders;
static atomic_int holder_fds[PID_COUNT]; /* the holder's end; 0 until it is started */
static atomic_bool start_is_blocked, other_holder_signalled;
static sem_t unblock_start;
static struct holders_event last_event;
static int event_count;

__typeof__(holder_process_check_caller) __wrap_holder_process_check_caller;
__typeof__(holder_identity_list) __wrap_holder_identity_list;
__typeof__(hold_socket_connect) __wrap_hold_socket_connect;
__typeof__(holder_process_has_ended) __wrap_holder_process_has_ended;
__typeof__(holder_process_start) __wrap_holder_process_start;
__typeof__(holder_process_signal) __wrap_holder_process_signal;

struct hold_outcome __wrap_holder_process_check_caller(void)
{
	return hold_outcome(HOLD_OK, 0);
}

int __wrap_holder_identity_list(int root_fd, struct holder_entry **entries, size_t *count)
{
	(void)root_fd;
	*count = 1;
	*entries = memory_alloc(1, sizeof(**entries));
	**entries = (struct holder_entry){ .holder = { 1000, 1 }, .process = { HELD_BY_OTHER, 1 } };
	return 0;
}

/* The test must not reach a real holder on the machine that runs it. */
int __wrap_hold_socket_connect(pid_t process)
{
	(void)process;
	return -ENOENT;
}

// NOLINTBEGIN(readability-non-const-parameter): the type is that of the real function
struct hold_outcome __wrap_holder_process_start(struct process_id process,
						const struct message *claim, int *fd, pid_t *child)
// NOLINTEND(readability-non-const-parameter)
{
	int pair[2];

	(void)child;
	if (process.pid == SLOW_START) {
		start_is_blocked = true;
		sem_wait(&unblock_start);
	}
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, pair))
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	hold_socket_send(pair[0], claim);
	*fd = pair[0];
	holder_fds[process.pid] = pair[1];
	return hold_outcome(HOLD_OK, 0);
}

int __wrap_holder_process_has_ended(int root_fd, struct process_id holder)
{
	(void)root_fd;
	(void)holder;
	return 0;
}

void __wrap_holder_process_signal(int root_fd, struct process_id holder, int signal)
{
	(void)root_fd;
	(void)holder;
	if (signal == SIGTERM)
		other_holder_signalled = true;
}

#define RUN_UNTIL(condition)                                                                       \
	for (int64_t end_ns = loop_now_ns(loop) + DEADLINE_NS; !(condition);) {                    \
		assert_true(loop_now_ns(loop) < end_ns);                                           \
		loop_run_once(loop, loop_now_ns(loop) + NS_PER_MS);                                \
	}

static void record_event(void *context, const struct holders_event *event)
{
	(void)context;
	last_event = *event;
	event_count++;
}

/* Does not run the loop, so it proves that the request was sent before the call returned. */
static void assert_sent(pid_t pid, enum message_type type)
{
	struct message message;

	assert_int_equal(hold_socket_receive(holder_fds[pid], &message), 0);
	assert_int_equal(message.type, type);
}

static void assert_nothing_sent(pid_t pid)
{
	struct message message;

	assert_int_equal(hold_socket_receive(holder_fds[pid], &message), -EAGAIN);
}

static void wait_for_request(pid_t pid, enum message_type type)
{
	struct message message;

	RUN_UNTIL(holder_fds[pid] && hold_socket_receive(holder_fds[pid], &message) == 0);
	assert_int_equal(message.type, type);
}

static void reply(pid_t pid, bool suspended)
{
	struct message done = { .type = MESSAGE_DONE, .suspended = suspended };

	assert_int_equal(hold_socket_send(holder_fds[pid], &done), 0);
}

static uint64_t begin_claim(pid_t first, size_t count)
{
	struct process_id ranks[] = { { first, 1 }, { first + 1, 1 } };
	struct holders_request request = {
		.processes = ranks,
		.count = count,
		.terms = { .kind = HOLD_KIND_GOVERNOR, .limit_ns = HOLD_NO_LIMIT },
		.running = true,
		.notify = record_event,
	};

	return holders->ops->place(holders, &request);
}

/* Places a governor's claim on both ranks, which go on running. */
static uint64_t place_claim(void)
{
	static const enum message_type steps[] = { MESSAGE_CLAIM, MESSAGE_ATTACH, MESSAGE_RUN };
	uint64_t claim = begin_claim(FIRST_RANK, 2);

	for_each(step, steps, ARRAY_SIZE(steps)) {
		for (pid_t pid = FIRST_RANK; pid <= SECOND_RANK; pid++) {
			wait_for_request(pid, *step);
			reply(pid, false);
		}
	}
	RUN_UNTIL(event_count == 1);
	assert_int_equal(last_event.type, HOLDERS_PLACED);
	return claim;
}

static void block_a_start(void)
{
	begin_claim(SLOW_START, 1);
	RUN_UNTIL(start_is_blocked);
}

static int set_up(void **state)
{
	(void)state;
	loop = loop_new(&system_clock);
	holders = holders_create(loop);
	event_count = 0;
	start_is_blocked = other_holder_signalled = false;
	return sem_init(&unblock_start, 0, 0);
}

static int tear_down(void **state)
{
	(void)state;
	sem_post(&unblock_start);
	RUN_UNTIL(!start_is_blocked || holder_fds[SLOW_START]);
	holders->ops->destroy(holders);
	loop_free(loop);
	for (pid_t pid = 0; pid < PID_COUNT; pid++)
		if (holder_fds[pid])
			close(atomic_exchange(&holder_fds[pid], 0));
	return 0;
}

TEST(a_suspend_overtakes_an_unanswered_renewal)
{
	uint64_t claim = place_claim();

	holders->ops->renew(holders, claim);
	holders->ops->toggle(holders, claim, true);
	for (pid_t pid = FIRST_RANK; pid <= SECOND_RANK; pid++) {
		assert_sent(pid, MESSAGE_RENEW);
		assert_sent(pid, MESSAGE_SUSPEND);
		reply(pid, false);
		reply(pid, true);
	}
	/* The replies to the renewal must not be taken for those to the suspend. */
	RUN_UNTIL(event_count == 2);
	assert_true(last_event.suspended);
}

TEST(a_suspend_overtakes_an_unanswered_resume_and_later_toggles_are_merged)
{
	uint64_t claim = place_claim();

	for (int i = 0; i < 100; i++)
		holders->ops->toggle(holders, claim, i % 2);
	holders->ops->toggle(holders, claim, false);
	for (pid_t pid = FIRST_RANK; pid <= SECOND_RANK; pid++) {
		assert_sent(pid, MESSAGE_RUN);
		assert_sent(pid, MESSAGE_SUSPEND);
		assert_nothing_sent(pid);
		reply(pid, false);
		reply(pid, true);
	}
	wait_for_request(FIRST_RANK, MESSAGE_RUN);
}

TEST(a_holder_that_is_slow_to_start_does_not_delay_a_suspend)
{
	uint64_t claim = place_claim();

	block_a_start();
	holders->ops->toggle(holders, claim, true);
	for (pid_t pid = FIRST_RANK; pid <= SECOND_RANK; pid++) {
		assert_sent(pid, MESSAGE_SUSPEND);
		reply(pid, true);
	}
	RUN_UNTIL(event_count == 2);
	assert_true(last_event.suspended);
}

TEST(a_holder_that_is_slow_to_start_does_not_delay_a_resume)
{
	block_a_start();
	holders->ops->release(holders, &(struct process_id){ HELD_BY_OTHER, 1 }, 1, NULL, NULL);
	RUN_UNTIL(other_holder_signalled);
}

TEST(a_claim_that_is_dropped_while_its_holder_starts_is_dropped_there_too)
{
	uint64_t claim = begin_claim(SLOW_START, 1);

	RUN_UNTIL(start_is_blocked);
	holders->ops->drop(holders, claim);
	sem_post(&unblock_start);
	wait_for_request(SLOW_START, MESSAGE_CLAIM);
	wait_for_request(SLOW_START, MESSAGE_DROP);
	shutdown(holder_fds[SLOW_START], SHUT_RDWR);
	RUN_UNTIL(event_count == 1);
	assert_int_equal(last_event.type, HOLDERS_REFUSED);
	assert_int_equal(last_event.cause, HOLD_DROPPED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_suspend_overtakes_an_unanswered_renewal),
		WITH_FIXTURE(a_suspend_overtakes_an_unanswered_resume_and_later_toggles_are_merged),
		WITH_FIXTURE(a_holder_that_is_slow_to_start_does_not_delay_a_suspend),
		WITH_FIXTURE(a_holder_that_is_slow_to_start_does_not_delay_a_resume),
		WITH_FIXTURE(a_claim_that_is_dropped_while_its_holder_starts_is_dropped_there_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
