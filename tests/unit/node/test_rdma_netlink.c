/* From netlink bytes to QPs with owners. */
#include <errno.h>
#include <libmnl/libmnl.h>
#include <stdalign.h>

#include "node/rdma/qp_table.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "support/source_fixture.h"
#include "support/unit.h"

#define SEQUENCE 7
#define KERNEL_RC 2
#define KERNEL_RTS 3

static alignas(struct nlmsghdr) char bytes[32768];

static struct nlmsghdr *begin(uint16_t type)
{
	memset(bytes, 0, sizeof(bytes));
	struct nlmsghdr *message = mnl_nlmsg_put_header(bytes);

	message->nlmsg_type = type;
	message->nlmsg_seq = SEQUENCE;
	return message;
}

static struct nlmsghdr *qp_message(uint32_t count, uint8_t kernel_state)
{
	struct nlmsghdr *message = begin(NLDEV_RES_QP_GET);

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

static struct nlmsghdr *ending(uint16_t type, int status)
{
	struct nlmsghdr *message = begin(type);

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
	feed(&reply, ending(NLMSG_DONE, 0));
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

	feed(&done, ending(NLMSG_DONE, -EINVAL));
	feed(&refused, ending(NLMSG_ERROR, -EPERM));
	feed(&other, ending(NLMSG_ERROR, -EPERM));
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

/* From a block of the exact size, so that the sanitizer sees any read past it. */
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

static struct qp_owner_finder *owners_in(struct source_fixture *bench)
{
	static struct nldev_parent domains[] = { { 1, 167, { true, 5 } }, { 2, 0, { true, 5 } } };
	static struct nldev_parent contexts[] = { { 5, 200, { true, 5 } } };
	static struct qp_owner_finder owners;

	scratch_tree_write("proc/164/status", "Name:\tjob\nTgid:\t164\n");
	scratch_tree_write("proc/167/status", "Name:\tproxy\nTgid:\t164\n");
	scratch_tree_write("proc/200/status", "Name:\tjob\nTgid:\t200\n");
	owners = (struct qp_owner_finder){
		.root_fd = bench->context.root_fd,
		.domains = { true, { .parents = domains, .parent_count = ARRAY_SIZE(domains) } },
		.contexts = { true, { .parents = contexts, .parent_count = ARRAY_SIZE(contexts) } },
	};
	return &owners;
}

TEST(the_owner_is_the_threads_or_the_domains_or_the_contexts)
{
	struct qp_owner_finder *owners = owners_in(*state);

	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .thread = 167 }), 164);
	scratch_tree_remove("proc/167");
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 1 } }), 164);
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 2 } }), 200);
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 3 } }), 0);
	assert_int_equal(qp_owner_of_thread(owners, 167 + QP_OWNER_CACHE_SLOTS), 0);
}

static void update(struct qp_table *table, struct qp_owner_finder *owners, struct nldev_qp *qps,
		   size_t count)
{
	qp_table_update(table, &(struct nldev_reply){ .qps = qps, .qp_count = count }, owners);
}

TEST(a_qp_is_gone_after_two_absences_and_listed_once)
{
	struct nldev_qp qps[] = {
		{ .lqpn = 9 }, { .lqpn = 1, .port = 1 }, { .lqpn = 9 }, { .lqpn = 1, .port = 2 }
	};
	struct qp_owner_finder *owners = owners_in(*state);
	struct qp_table table = { 0 };

	update(&table, owners, qps, 4);
	assert_int_equal(table.qp_count, 3);
	update(&table, owners, &qps[1], 1);
	assert_int_equal(table.qp_count, 3);
	update(&table, owners, &qps[1], 1);
	assert_int_equal(table.qp_count, 1);
	free(table.qps);
}

TEST(a_qp_keeps_its_owner_and_fails_once)
{
	struct nldev_qp qp = { .lqpn = 9, .thread = 167, .state = QP_RTS };
	struct qp_owner_finder *owners = owners_in(*state);
	struct qp_table table = { 0 };

	update(&table, owners, &qp, 1);
	assert_false(table.qps->moved.known);
	qp.thread = 0;
	qp.rq_psn++;
	update(&table, owners, &qp, 1);
	assert_int_equal(table.qps->process, 164);
	assert_true(table.qps->moved.value && !table.qps->has_failed);
	qp.state = QP_ERR;
	update(&table, owners, &qp, 1);
	assert_true(table.qps->has_failed);
	update(&table, owners, &qp, 1);
	assert_false(table.qps->has_failed || table.qps->moved.value);
	qp.pdn = known_int(40);
	update(&table, owners, &qp, 1);
	assert_int_equal(table.qps->process, 0);
	free(table.qps);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qps_are_appended_across_messages),
		cmocka_unit_test(errors_count_in_either_ending_but_only_for_our_request),
		cmocka_unit_test(the_limit_ends_a_dump),
		cmocka_unit_test(damaged_bytes_are_refused_or_read_in_bounds),
		WITH_SOURCE_FIXTURE(the_owner_is_the_threads_or_the_domains_or_the_contexts),
		WITH_SOURCE_FIXTURE(a_qp_is_gone_after_two_absences_and_listed_once),
		WITH_SOURCE_FIXTURE(a_qp_keeps_its_owner_and_fails_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
