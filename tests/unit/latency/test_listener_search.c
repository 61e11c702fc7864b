/*
 * Tests the search for the process that listens on an address, with a socket of its own and this
 * machine's /proc. Containers are tested in the rig.
 */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "latency/discover/listener_search.h"
#include "support/unit.h"

static size_t count_servers(const char *address, uint32_t port)
{
	struct process_id ids[] = { { .pid = getppid() }, { .pid = getpid() } };
	int root_fd = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct endpoint peer = { .port = port };

	assert_true(endpoint_parse_address(address, &peer.address));
	struct process_ids found =
		listener_search_run(root_fd, getpid(), &peer, &(struct process_ids){ ids, 2 });

	if (found.count)
		assert_int_equal(found.items[0].pid, getpid());
	free(found.items);
	close(root_fd);
	return found.count;
}

TEST(only_the_listener_at_that_address_is_found)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(address);

	assert_int_equal(bind(fd, (struct sockaddr *)&address, length), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &length), 0);
	uint32_t port = ntohs(address.sin_port);

	assert_int_equal(count_servers("127.0.0.1", port), 0);
	assert_int_equal(listen(fd, 1), 0);
	assert_int_equal(count_servers("127.0.0.1", port), 1);
	assert_int_equal(count_servers("127.0.0.2", port), 0);
	assert_int_equal(count_servers("::1", port), 0);
	assert_int_equal(count_servers("192.0.2.1", port), 0);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_listener_at_that_address_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
