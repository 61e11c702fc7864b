/* Tests the status socket's two ends, and that readers who misbehave keep nobody else waiting. */
#include "support/unit.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "export/status/status_reader.h"
#include "export/status/status_socket.h"
#include "qos/memory.h"
#include "qos/status_server.h"
#include "qos/text.h"
#include "snapshot/draft.h"
#include "support/scratch_tree.h"

#define DEADLINE_MS 60000
/* Their JSON is several times what a socket's buffer takes. */
#define PROCESSES 2000

static char path[108];
static struct status_server *server;

static int set_up(void **state)
{
	struct error error;

	(void)state;
	scratch_tree_open();
	text_format(path, sizeof(path), "%s/run/status.sock", scratch_tree_path());
	server = status_server_open(path, NULL, &error);
	return !server || !status_server_check(server, &error);
}

static int tear_down(void **state)
{
	(void)state;
	status_server_close(server);
	scratch_tree_close();
	return 0;
}

static void publish(int64_t time_ms, int64_t stale_ns)
{
	struct snapshot *draft = draft_new();

	draft->time_ms = time_ms;
	for (int pid = 1; pid <= PROCESSES; pid++)
		*ARENA_PUSH(draft->arena, draft->processes, draft->process_count) =
			(struct process){ .id.pid = pid, .name = "job", .command = "job --secret" };
	status_server_publish(server, draft, stale_ns);
	snapshot_release(draft);
}

static int connect_raw(void)
{
	struct sockaddr_un address = status_socket_address(path);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof(address)), 0);
	return fd;
}

static short wait_for_data_or_end(int fd)
{
	struct pollfd wanted = { fd, POLLIN, 0 };

	assert_int_equal(poll(&wanted, 1, DEADLINE_MS), 1);
	return wanted.revents;
}

/* @time_ms is 0 for a state without a snapshot. */
static void wait_for_reading(struct status_reader *reader, enum status_reader_state state,
			     int64_t time_ms)
{
	for (int waited_ms = 0; waited_ms < DEADLINE_MS; waited_ms++) {
		struct status_reading reading = status_reader_get(reader, 0);
		const struct snapshot *snapshot = reading.snapshot;
		bool is_there =
			reading.state == state && (!snapshot || snapshot->time_ms == time_ms);

		if (snapshot) {
			assert_int_equal(snapshot->process_count, PROCESSES);
			assert_null(snapshot->processes[0].command);
		}
		snapshot_release(snapshot);
		if (is_there)
			return;
		poll(NULL, 0, 1);
	}
	fail_msg("the reader never reached state %d", state);
}

TEST(readers_that_take_nothing_delay_nobody)
{
	int stuck[STATUS_SERVER_MAX_READERS_OF_USER - 1];

	publish(1000, TIME_NEVER);
	for_each(fd, stuck, ARRAY_SIZE(stuck)) {
		*fd = connect_raw();
		assert_int_equal(wait_for_data_or_end(*fd), POLLIN);
		assert_int_equal(send(*fd, "off 0 root", 10, MSG_NOSIGNAL), -1);
	}
	struct status_reader *reader = status_reader_open(path, NULL);

	wait_for_reading(reader, STATUS_READER_OK, 1000);
	int one_too_many = connect_raw();

	assert_true(wait_for_data_or_end(one_too_many) & POLLHUP);
	publish(2000, TIME_NEVER);
	wait_for_reading(reader, STATUS_READER_OK, 2000);
	status_reader_close(reader);
	close(one_too_many);
	for_each(fd, stuck, ARRAY_SIZE(stuck))
		close(*fd);
}

TEST(a_reader_follows_the_socket_through_its_removal_and_the_end)
{
	struct stat file;

	publish(1000, TIME_NEVER);
	assert_int_equal(stat(path, &file), 0);
	assert_int_equal(file.st_mode & 0777, 0600);
	scratch_tree_remove("run");
	struct status_reader *reader = status_reader_open(path, NULL);

	wait_for_reading(reader, STATUS_READER_OK, 1000);
	status_server_close(server);
	server = NULL;
	wait_for_reading(reader, STATUS_READER_NO_SERVE, 0);
	status_reader_close(reader);
}

TEST(a_stale_snapshot_is_not_offered)
{
	publish(1000, 0);
	struct status_reader *reader = status_reader_open(path, NULL);
	struct status_reading reading = status_reader_get(reader, DEADLINE_MS * NS_PER_MS);

	assert_int_equal(reading.state, STATUS_READER_BROKEN);
	assert_contains(reading.reason, "does not answer");
	status_reader_close(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(readers_that_take_nothing_delay_nobody),
		WITH_FIXTURE(a_reader_follows_the_socket_through_its_removal_and_the_end),
		WITH_FIXTURE(a_stale_snapshot_is_not_offered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
