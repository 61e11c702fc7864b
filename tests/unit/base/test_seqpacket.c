/*
 * Tests that no reader of a SOCK_SEQPACKET socket loses the last message of a peer that closes at
 * once: base/seqpacket.h and its users. The kernel's race is too rare to wait for, so a wrapper of
 * recvmsg() makes it happen.
 */
#include "support/unit.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/child_message.h"
#include "base/files.h"
#include "base/memfd_message.h"
#include "base/seqpacket.h"
#include "hold/protocol/hold_socket.h"
#include "qos/clock.h"

static int our_fd, peer_fd;
static bool reports_end_early;

__typeof__(recvmsg) __real_recvmsg, __wrap_recvmsg;

/* Does once what Linux does if the peer sends and closes in the middle of the call. */
ssize_t __wrap_recvmsg(int fd, struct msghdr *message, int flags)
{
	if (!reports_end_early)
		return __real_recvmsg(fd, message, flags);
	reports_end_early = false;
	message->msg_controllen = 0;
	return 0;
}

static int open_pair(void **state)
{
	int pair[2];

	(void)state;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair))
		return -1;
	our_fd = pair[0];
	peer_fd = pair[1];
	return 0;
}

static int close_pair(void **state)
{
	(void)state;
	files_close(&our_fd);
	files_close(&peer_fd);
	return reports_end_early ? -1 : 0; /* A reader that bypasses recvmsg() was not tested. */
}

static void close_peer_during_next_read(void)
{
	files_close(&peer_fd);
	reports_end_early = true;
}

static void assert_last_message(const char *expected)
{
	char text[16] = "";

	assert_int_equal(seqpacket_recv(our_fd, text, sizeof(text) - 1, 0), strlen(expected));
	assert_string_equal(text, expected);
	assert_int_equal(seqpacket_recv(our_fd, text, sizeof(text), 0), 0);
}

TEST(a_silent_peer_is_not_waited_for)
{
	char byte;

	assert_int_equal(seqpacket_recv(our_fd, &byte, 1, 0), -1);
	assert_int_equal(errno, EAGAIN);
}

TEST(the_last_message_is_read_though_the_peer_left_ours_unread)
{
	assert_int_equal(write(our_fd, "unread", 6), 6);
	assert_int_equal(write(peer_fd, "last", 4), 4);
	files_close(&peer_fd);
	assert_last_message("last");
}

TEST(the_last_message_is_read_after_both_an_early_end_and_a_reset)
{
	assert_int_equal(write(our_fd, "unread", 6), 6);
	assert_int_equal(write(peer_fd, "last", 4), 4);
	close_peer_during_next_read();
	assert_last_message("last");
}

TEST(the_governors_reply_keeps_its_text_after_an_early_end)
{
	struct memfd_message reply;
	char text[16];

	assert_true(memfd_message_send(peer_fd, 7, "reply"));
	close_peer_during_next_read();
	assert_true(memfd_message_receive(our_fd, &reply));
	assert_int_equal(reply.number, 7);
	files_reread(reply.fd, text, sizeof(text));
	assert_string_equal(text, "reply");
	files_close(&reply.fd);
	assert_false(memfd_message_receive(our_fd, &reply));
	assert_int_equal(errno, EPIPE);
}

TEST(a_holders_last_message_is_read_after_an_early_end)
{
	struct message message;

	assert_int_equal(hold_socket_send(peer_fd, &(struct message){ .type = MESSAGE_ENDED }), 0);
	close_peer_during_next_read();
	assert_int_equal(hold_socket_receive(our_fd, &message), 0);
	assert_int_equal(message.type, MESSAGE_ENDED);
	assert_int_equal(hold_socket_receive(our_fd, &message), -EPIPE);
}

TEST(a_helpers_last_message_is_read_though_it_left_our_request_unread)
{
	char text[16];

	assert_true(child_message_send(our_fd, "request", 7));
	assert_true(child_message_send(peer_fd, "failure", 7));
	files_close(&peer_fd);
	assert_int_equal(child_message_receive(our_fd, text, sizeof(text), TIME_NEVER, -1), 7);
	assert_int_equal(child_message_receive(our_fd, text, sizeof(text), TIME_NEVER, -1), -1);
	assert_int_equal(errno, EPIPE);
}

#define WITH_PAIR(test) cmocka_unit_test_setup_teardown(test, open_pair, close_pair)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PAIR(a_silent_peer_is_not_waited_for),
		WITH_PAIR(the_last_message_is_read_though_the_peer_left_ours_unread),
		WITH_PAIR(the_last_message_is_read_after_both_an_early_end_and_a_reset),
		WITH_PAIR(the_governors_reply_keeps_its_text_after_an_early_end),
		WITH_PAIR(a_holders_last_message_is_read_after_an_early_end),
		WITH_PAIR(a_helpers_last_message_is_read_though_it_left_our_request_unread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
