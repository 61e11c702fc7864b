/* Tests TCP addresses, and listening on the loopback interface: base/socket.h. */
#include "support/unit.h"

#include <errno.h>
#include <unistd.h>

#include "base/socket.h"
#include "qos/memory.h"

TEST(an_address_is_split_into_host_and_port)
{
	static const struct {
		const char *text, *host;
		int port;
	} good[] = {
		{ "node:80", "node", 80 },
		{ "node", "node", SOCKET_NO_PORT },
		{ ":0", "", 0 },
		{ "[::1]:65535", "::1", 65535 },
		{ "[::1]", "::1", SOCKET_NO_PORT },
		{ "::1", "::1", SOCKET_NO_PORT },
	};
	static const char *const bad[] = { "node:", "node:65536", "node:-1", "node:http",
					   "[::1",  "[]:80",	  "[::1]80" };
	struct socket_address address;

	for_each(row, good, ARRAY_SIZE(good)) {
		assert_true(socket_parse_address(row->text, &address));
		assert_string_equal(address.host, row->host);
		assert_int_equal(address.port, row->port);
	}
	for_each(text, bad, ARRAY_SIZE(bad))
		assert_false(socket_parse_address(*text, &address));
}

/* Returns the socket, or a negative errno value. */
static int listen_on(const char *text)
{
	struct socket_address address;
	struct addrinfo *found;

	assert_true(socket_parse_address(text, &address));
	assert_int_equal(socket_resolve(&address, &found), 0);
	int fd = socket_listen(found, 1), cause = errno;

	freeaddrinfo(found);
	return fd < 0 ? -cause : fd;
}

TEST(a_listener_names_the_port_that_it_got_and_keeps_it)
{
	int fd = listen_on("127.0.0.1:0");
	struct socket_name name = socket_local_name(fd);

	assert_contains(name.text, "127.0.0.1:");
	assert_int_equal(listen_on(name.text), -EADDRINUSE);
	close(fd);
}

TEST(an_ipv6_name_has_brackets)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					.sin6_port = htons(80),
					.sin6_addr = IN6ADDR_LOOPBACK_INIT };

	assert_string_equal(socket_name_of((struct sockaddr *)&address, sizeof(address)).text,
			    "[::1]:80");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_is_split_into_host_and_port),
		cmocka_unit_test(a_listener_names_the_port_that_it_got_and_keeps_it),
		cmocka_unit_test(an_ipv6_name_has_brackets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
