/* Tests when the search for the processes behind a URL runs, and what its listener is told. */
#include "support/unit.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "latency/discover/url_owner.h"

static void note_server(void *context, const char *source, const struct process_id *servers,
			size_t count, struct snapshot *draft)
{
	(void)source;
	(void)draft;
	*(pid_t *)context = count == 1 ? servers->pid : -1;
}

static int listen_on_loopback(struct endpoint *endpoint)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(address);

	assert_int_equal(bind(fd, (struct sockaddr *)&address, length), 0);
	assert_int_equal(listen(fd, 1), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &length), 0);
	*endpoint = (struct endpoint){ endpoint_map_ipv4(address.sin_addr.s_addr),
				       ntohs(address.sin_port) };
	return fd;
}

TEST(a_passing_shortage_of_descriptors_only_delays_the_search)
{
	struct source_context context = { .root_fd = open("/", O_RDONLY | O_CLOEXEC) };
	struct sample_request request = { .now_ns = NS_PER_S, .timeout_ns = 60 * NS_PER_S };
	struct process self = { .id.pid = getpid() };
	struct snapshot draft = { .processes = &self, .process_count = 1 };
	pid_t found = 0;
	struct latency_listener listener = { .context = &found, .servers_found = note_server };
	struct endpoint peer;
	struct rlimit usual;
	int server_fd = listen_on_loopback(&peer);

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1, usual.rlim_max }), 0);
	struct url_owner *owner = url_owner_new(&context, "url");
	struct opt_bool has_servers = url_owner_update(owner, &listener, &peer, &draft, &request);

	assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
	assert_false(has_servers.known);
	assert_int_equal(found, 0);

	assert_true(url_owner_update(owner, &listener, &peer, &draft, &request).value);
	assert_int_equal(found, getpid());
	url_owner_free(owner);
	close(server_fd);
	close(context.root_fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_passing_shortage_of_descriptors_only_delays_the_search),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
