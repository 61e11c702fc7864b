/* Tests how a QP's owner is found, and how QPs are followed from one dump to the next. */
#include "node/rdma/qp_table.h"
#include "qos/memory.h"
#include "support/source_fixture.h"
#include "support/unit.h"

static struct qp_owner_finder *make_owner_finder(struct source_fixture *fixture)
{
	static struct nldev_parent domains[] = { { 1, 167, { true, 5 } }, { 2, 0, { true, 5 } } };
	static struct nldev_parent contexts[] = { { 5, 200, { true, 5 } } };
	static struct qp_owner_finder owners;

	scratch_tree_write("proc/164/status", "Name:\tjob\nTgid:\t164\n");
	scratch_tree_write("proc/167/status", "Name:\tproxy\nTgid:\t164\n");
	scratch_tree_write("proc/200/status", "Name:\tjob\nTgid:\t200\n");
	owners = (struct qp_owner_finder){
		.root_fd = fixture->context.root_fd,
		.domains = { true, { .parents = domains, .parent_count = ARRAY_SIZE(domains) } },
		.contexts = { true, { .parents = contexts, .parent_count = ARRAY_SIZE(contexts) } },
	};
	return &owners;
}

TEST(the_owner_is_the_threads_or_the_domains_or_the_contexts)
{
	struct qp_owner_finder *owners = make_owner_finder(*state);

	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .thread = 167 }), 164);
	scratch_tree_remove("proc/167");
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 1 } }), 164);
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 2 } }), 200);
	assert_int_equal(qp_owner_find(owners, &(struct nldev_qp){ .pdn = { true, 3 } }), 0);
	assert_int_equal(qp_owner_of_thread(owners, 167 + QP_OWNER_CACHE_SLOTS), 0);
}

static void update_table(struct qp_table *table, struct qp_owner_finder *owners,
			 struct nldev_qp *qps, size_t count)
{
	qp_table_update(table, &(struct nldev_reply){ .qps = qps, .qp_count = count }, owners);
}

TEST(a_qp_is_gone_after_two_absences_and_listed_once)
{
	struct nldev_qp qps[] = {
		{ .lqpn = 9 }, { .lqpn = 1, .port = 1 }, { .lqpn = 9 }, { .lqpn = 1, .port = 2 }
	};
	struct qp_owner_finder *owners = make_owner_finder(*state);
	struct qp_table table = { 0 };

	update_table(&table, owners, qps, 4);
	assert_int_equal(table.qp_count, 3);
	update_table(&table, owners, &qps[1], 1);
	assert_int_equal(table.qp_count, 3);
	update_table(&table, owners, &qps[1], 1);
	assert_int_equal(table.qp_count, 1);
	free(table.qps);
}

TEST(a_qp_keeps_its_owner_and_fails_once)
{
	struct nldev_qp qp = { .lqpn = 9, .thread = 167, .state = QP_RTS };
	struct qp_owner_finder *owners = make_owner_finder(*state);
	struct qp_table table = { 0 };

	update_table(&table, owners, &qp, 1);
	assert_false(table.qps->moved.known);
	qp.thread = 0;
	qp.rq_psn++;
	update_table(&table, owners, &qp, 1);
	assert_int_equal(table.qps->process, 164);
	assert_true(table.qps->moved.value && !table.qps->has_failed);
	qp.state = QP_ERR;
	update_table(&table, owners, &qp, 1);
	assert_true(table.qps->has_failed);
	update_table(&table, owners, &qp, 1);
	assert_false(table.qps->has_failed || table.qps->moved.value);
	qp.pdn = known_int(40);
	update_table(&table, owners, &qp, 1);
	assert_int_equal(table.qps->process, 0);
	free(table.qps);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SOURCE_FIXTURE(the_owner_is_the_threads_or_the_domains_or_the_contexts),
		WITH_SOURCE_FIXTURE(a_qp_is_gone_after_two_absences_and_listed_once),
		WITH_SOURCE_FIXTURE(a_qp_keeps_its_owner_and_fails_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
