/*
 * Tests the gate's check of its peers' roles, and that no role rule can hold up a request. The real
 * gate, governor and control run on the test's thread, with the test itself as the gate's client.
 * regexec() is replaced by one that can be made to hang.
 */
#include <fcntl.h>
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/procfs.h"
#include "control/gate/gate.h"
#include "control/gate/peer_check.h"
#include "control/governor/governor.h"
#include "latency/latency.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/control_bench.h"
#include "support/fake_holders.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

/* Runs the control thread's loop until @condition holds. */
#define RUN_UNTIL(condition)                                                                       \
	for (int64_t deadline_ns = clock_now_ns(&system_clock) + 60 * NS_PER_S; !(condition);)     \
	run_loop_once(deadline_ns)

enum {
	SERVER = 10,
	TRAINER = 20,
	LATE_TRAINER = 30
};

static struct control_bench bench;
static struct governor *governor;
static struct source *gate;
static struct sockaddr_un address = { .sun_family = AF_UNIX };
static struct error error;

static pthread_t control_thread;
static bool is_sampling; /* the test's thread is standing in for the sampler */
static pthread_mutex_t regex_lock = PTHREAD_MUTEX_INITIALIZER;
static bool regexes_hang;
static atomic_int regexes_running;

typedef int regexec_fn(const regex_t *regex, const char *text, size_t count, regmatch_t *groups,
		       int flags);
regexec_fn __wrap_regexec, __real_regexec;
__typeof__(latency_observe) __wrap_latency_observe;
__typeof__(latency_observe_in_flight) __wrap_latency_observe_in_flight;

int __wrap_regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *groups,
		   int flags)
{
	if (pthread_equal(pthread_self(), control_thread)) {
		assert_true(is_sampling);
	} else {
		regexes_running++;
		pthread_mutex_lock(&regex_lock);
		pthread_mutex_unlock(&regex_lock);
		regexes_running--;
	}
	return __real_regexec(regex, text, count, groups, flags);
}

void __wrap_latency_observe(struct latency *latency, const char *source, enum metric metric,
			    int64_t end_ns, double ms)
{
	(void)latency, (void)source, (void)metric, (void)end_ns, (void)ms;
}

void __wrap_latency_observe_in_flight(struct latency *latency, const char *source, int64_t count)
{
	(void)latency, (void)source, (void)count;
}

static void set_regexes_hang(bool hang)
{
	if (hang)
		pthread_mutex_lock(&regex_lock);
	else if (regexes_hang)
		pthread_mutex_unlock(&regex_lock);
	regexes_hang = hang;
}

static void run_loop_once(int64_t deadline_ns)
{
	assert_true(clock_now_ns(&system_clock) < deadline_ns);
	loop_run_once(bench.loop, bench.manual.now_ns + NS_PER_MS);
	fake_holders_send_answers(NS_PER_MS);
}

static void add_process(pid_t pid, const char *name)
{
	static struct queue queue = { .gpu_id = { true, 5 } };

	*ARENA_PUSH(bench.node->arena, bench.node->processes, bench.node->process_count) =
		(struct process){
			.id = { pid, pid },
			.name = name,
			.command = name,
			.queues = &queue,
			.queue_count = 1,
		};
	is_sampling = true;
	control_bench_observe(&bench);
	is_sampling = false;
	governor_observe(governor);
}

static int connect_to_gate(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof(address)), 0);
	return fd;
}

static void send_text(int fd, const char *text)
{
	assert_int_equal(send(fd, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

static const char *receive_reply(int fd)
{
	static char reply[512];

	memset(reply, 0, sizeof(reply));
	RUN_UNTIL(recv(fd, reply, sizeof(reply) - 1, MSG_DONTWAIT) > 0);
	return reply;
}

/* Checks that a request on @fd suspends the job and gets its "ok", and that its end resumes it. */
static void assert_request_is_served(int fd)
{
	send_text(fd, "begin 1 wait\n");
	assert_string_equal(receive_reply(fd), "ok\n");
	assert_true(fake_claims[TRAINER].suspended);
	send_text(fd, "end 1\n");
	RUN_UNTIL(!fake_claims[TRAINER].suspended);
}

/* Makes regexes hang, and lets the second pass after which the gate checks its peers again. */
static void hang_next_peer_check(void)
{
	set_regexes_hang(true);
	bench.manual.now_ns += NS_PER_S;
	RUN_UNTIL(regexes_running);
}

/* Returns a connection whose peer was checked under the rules that hold from then on. */
static int connect_as_admitted_peer(void)
{
	int first = connect_to_gate();

	assert_request_is_served(first);
	/* That peer is now inferred to be online, which is itself a change of the rules. */
	control_bench_settle(&bench);
	int second = connect_to_gate();

	assert_request_is_served(second);
	close(first);
	return second;
}

/* Only pidfds let the gate remember a peer, and old kernels and some sandboxes have none. */
static bool has_pidfds(void)
{
	const long pidfd_open_number = 434;
	int fd = (int)syscall(pidfd_open_number, getpid(), 0);

	return fd >= 0 && close(fd) == 0;
}

static int set_up(void **state)
{
	static char *online[] = { "name:vllm" }, *offline[] = { "cmd:^a trainer$" };
	static struct gpu gpu = { .gpu_id = { true, 5 } };

	(void)state;
	control_thread = pthread_self();
	scratch_tree_open();
	text_format(address.sun_path, sizeof(address.sun_path), "%s/gate", scratch_tree_path());
	control_bench_open(&bench,
			   (struct settings){ .demo = true,
					      .gate_socket = address.sun_path,
					      .online = { online, 1 },
					      .offline = { offline, 1 } },
			   fake_holders_reset());
	bench.context.flags.serves_gate = true;
	governor = governor_open(bench.control, &error);
	gate = gate_source_open((struct gate_parts){ &bench.context, bench.loop, bench.control,
						     governor, NULL, bench.services },
				&error);
	assert_non_null(gate);
	bench.node->gpus = &gpu;
	bench.node->gpu_count = 1;
	add_process(SERVER, "vllm");
	add_process(TRAINER, "a trainer");
	assert_true(governor_switch(governor, true, 0, "ann", &error));
	RUN_UNTIL(fake_claims[TRAINER].is_placed);
	return 0;
}

/* The parts are closed while a regex may still hang, which shows that none waits for it. */
static int tear_down(void **state)
{
	(void)state;
	gate->close(gate);
	governor_close(governor);
	control_bench_close(&bench);
	set_regexes_hang(false);
	for (int64_t end_ns = clock_now_ns(&system_clock) + 60 * NS_PER_S; regexes_running;
	     sched_yield())
		assert_true(clock_now_ns(&system_clock) < end_ns);
	scratch_tree_close();
	return 0;
}

TEST(requests_are_served_while_a_peer_check_hangs)
{
	int fd = connect_to_gate();

	assert_request_is_served(fd);
	hang_next_peer_check();
	assert_request_is_served(fd);
	close(fd);
}

TEST(requests_are_answered_while_the_plan_for_a_new_job_hangs)
{
	int fd = connect_to_gate();

	assert_request_is_served(fd);
	set_regexes_hang(true);
	add_process(LATE_TRAINER, "a trainer");
	RUN_UNTIL(regexes_running);
	send_text(fd, "begin 1 wait\n");
	RUN_UNTIL(fake_claims[TRAINER].suspended);
	bench.manual.now_ns += NS_PER_S;
	assert_string_equal(receive_reply(fd), "no the suspend is taking too long\n");
	set_regexes_hang(false);
	RUN_UNTIL(fake_claims[LATE_TRAINER].suspended);
	close(fd);
}

TEST(an_admitted_peer_reconnects_while_a_peer_check_hangs)
{
	if (!has_pidfds())
		skip();
	close(connect_as_admitted_peer());
	hang_next_peer_check();
	int fd = connect_to_gate();

	assert_request_is_served(fd);
	close(fd);
}

TEST(an_admitted_peer_is_checked_again_after_the_rules_change)
{
	struct procfs_stat self;
	int root_fd = open("/", O_RDONLY | O_DIRECTORY);

	close(connect_as_admitted_peer());
	assert_true(procfs_read_stat(root_fd, getpid(), &self));
	close(root_fd);
	is_sampling = true;
	assert_true(roles_set(control_roles(bench.control), &(struct process){ .id = self.id },
			      ROLE_OFFLINE, &error));
	is_sampling = false;
	int fd = connect_to_gate();

	send_text(fd, "begin 1 wait\n");
	assert_contains(receive_reply(fd), "no offline processes");
	close(fd);
}

static void count_admission(void *count, pid_t pid, enum peer_result result, const char *rule)
{
	(void)pid, (void)rule;
	*(int *)count += result == PEER_ADMITTED;
}

TEST(a_pid_is_not_trusted_once_its_process_has_exited)
{
	int ends[2], admissions = 0;

	if (!has_pidfds())
		skip();
	assert_int_equal(pipe(ends), 0);
	pid_t child = fork();

	/* The child lives until the pipe is closed. */
	if (!child) {
		close(ends[1]);
		_exit((int)read(ends[0], &error, 1));
	}
	struct peer_check *check =
		peer_check_new(bench.control, bench.services, count_admission, &admissions);

	/* The first check changes the rules, by making the child online. */
	for (int round = 1; round <= 2; round++) {
		peer_check_request(check, child);
		RUN_UNTIL(admissions == round);
		control_bench_settle(&bench);
	}
	bool was_admitted = peer_check_is_admitted(check, child);

	close(ends[0]);
	close(ends[1]);
	assert_int_equal(waitpid(child, NULL, 0), child);
	assert_true(was_admitted);
	assert_false(peer_check_is_admitted(check, child));
	peer_check_free(check);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(requests_are_served_while_a_peer_check_hangs),
		WITH_FIXTURE(requests_are_answered_while_the_plan_for_a_new_job_hangs),
		WITH_FIXTURE(an_admitted_peer_reconnects_while_a_peer_check_hangs),
		WITH_FIXTURE(an_admitted_peer_is_checked_again_after_the_rules_change),
		WITH_FIXTURE(a_pid_is_not_trusted_once_its_process_has_exited),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
