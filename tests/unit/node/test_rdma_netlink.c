/* Tests the parser of RDMA netlink replies, on made-up messages both sound and damaged. */
#include <errno.h>
#include <libmnl/libmnl.h>
#include <stdalign.h>

#include "node/rdma/nldev.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "support/unit.h"

#define SEQUENCE 7
#define KERNEL_RC 2
#define KERNEL_RTS 3

static alignas(struct nlmsghdr) char bytes[32768];

static struct nlmsghdr *begin_message(uint16_t type)
{
	memset(bytes, 0, sizeof(bytes));
	struct nlmsghdr *message = mnl_nlmsg_put_header(bytes);

	message->nlmsg_type = type;
	message->nlmsg_seq = SEQUENCE;
	return message;
}

static struct nlmsghdr *qp_message(uint32_t count, uint8_t kernel_state)
{
	struct nlmsghdr *message = begin_message(NLDEV_RES_QP_GET);

	mnl_attr_put_u32(message, NLDEV_DEV_INDEX, 0);
	mnl_attr_put_strz(message, NLDEV_DEV_NAME, "rxe0");
	struct nlattr *table = mnl_attr_nest_start(message, NLDEV_QP);

	for (uint32_t i = 0; i < count; i++) {
		struct nlattr *entry = mnl_attr_nest_start(message, NLDEV_QP_ENTRY);

		mnl_attr_put_u32(message, NLDEV_LQPN, 17 + i);
		mnl_attr_put_u32(message, NLDEV_RQPN, 90 + i);
		mnl_attr_put_u8(message, NLDEV_TYPE, KERNEL_RC);
		mnl_attr_put_u8(message, NLDEV_STATE, kernel_state);
		mnl_attr_put_u32(message, NLDEV_PID, 167);
		mnl_attr_put_strz(message, 4000, "from a newer kernel");
		mnl_attr_nest_end(message, entry);
		/* The kernel leaves the flag off; the table keeps it, so that both are read. */
		entry->nla_type = NLDEV_QP_ENTRY;
	}
	mnl_attr_nest_end(message, table);
	return message;
}

static struct nlmsghdr *end_message(uint16_t type, int status)
{
	struct nlmsghdr *message = begin_message(type);

	memcpy(mnl_nlmsg_put_extra_header(message, sizeof(status)), &status, sizeof(status));
	return message;
}

static void feed(struct nldev_reply *reply, const struct nlmsghdr *message)
{
	nldev_parse(reply, message, message->nlmsg_len);
}

TEST(qps_are_appended_across_messages)
{
	struct nldev_reply reply = { .sequence = SEQUENCE };

	feed(&reply, qp_message(2, KERNEL_RTS));
	feed(&reply, qp_message(1, 200));
	assert_false(reply.is_done);
	feed(&reply, end_message(NLMSG_DONE, 0));
	assert_true(reply.is_done && !reply.error);
	assert_int_equal(reply.qp_count, 3);
	assert_int_equal(reply.qps[1].lqpn, 18);
	assert_int_equal(reply.qps[1].rqpn.value, 91);
	assert_int_equal(reply.qps[1].thread, 167);
	assert_int_equal(reply.qps[1].state, QP_RTS);
	assert_string_equal(reply.qps[1].type, "RC");
	assert_false(reply.qps[1].pdn.known);
	assert_int_equal(reply.qps[2].state, QP_UNKNOWN);
	nldev_clear(&reply);
}

TEST(errors_count_in_either_ending_but_only_for_our_request)
{
	struct nldev_reply done = { .sequence = SEQUENCE }, refused = done, other = { 0 };

	feed(&done, end_message(NLMSG_DONE, -EINVAL));
	feed(&refused, end_message(NLMSG_ERROR, -EPERM));
	feed(&other, end_message(NLMSG_ERROR, -EPERM));
	assert_int_equal(done.error, EINVAL);
	assert_int_equal(refused.error, EPERM);
	assert_false(other.is_done);
}

TEST(the_limit_ends_a_dump)
{
	struct nldev_reply reply = { .sequence = SEQUENCE };
	const struct nlmsghdr *message = qp_message(256, KERNEL_RTS);

	while (reply.qp_count < LIMIT_QPS && !reply.error)
		feed(&reply, message);
	assert_int_equal(reply.error, 0);
	feed(&reply, message);
	assert_int_equal(reply.error, E2BIG);
	nldev_clear(&reply);
}

/* Parses a copy of the exact size, so that the sanitizer sees any read past it. */
static struct nldev_reply parse_copy(size_t length, int damages, unsigned *seed)
{
	struct nldev_reply reply = { .sequence = SEQUENCE };
	char *copy = memcpy(memory_alloc(length, 1), bytes, length);

	while (damages--)
		copy[(size_t)rand_r(seed) % length] = (char)rand_r(seed);
	nldev_parse(&reply, copy, length);
	free(copy);
	return reply;
}

TEST(damaged_bytes_are_refused_or_read_in_bounds)
{
	size_t length = qp_message(3, KERNEL_RTS)->nlmsg_len, refused = 0;
	unsigned seed = 1;

	for (size_t cut = 1; cut < length; cut++)
		assert_int_equal(parse_copy(cut, 0, &seed).error, EBADMSG);
	for (int round = 0; round < 20000; round++) {
		struct nldev_reply reply = parse_copy(length, 1 + round % 4, &seed);

		assert_in_range(reply.qp_count, 0, 3);
		refused += reply.error != 0;
		nldev_clear(&reply);
	}
	assert_in_range(refused, 1, 19999);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qps_are_appended_across_messages),
		cmocka_unit_test(errors_count_in_either_ending_but_only_for_our_request),
		cmocka_unit_test(the_limit_ends_a_dump),
		cmocka_unit_test(damaged_bytes_are_refused_or_read_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
