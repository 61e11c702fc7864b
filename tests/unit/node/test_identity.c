/*
 * Tests that the identity source names processes from a made-up /proc, and follows their changes.
 */
#include "node/process/identity.h"
#include "qos/memory.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define STEP "0::/system.slice/slurmstepd.scope/job_8812/step_0/user/task_0\n"

static const struct snapshot *sample(struct source *source, int64_t now_ns, int64_t start_time)
{
	struct snapshot *draft = draft_new();

	ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id =
		(struct process_id){ 30, start_time };
	ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id.pid = 40;
	source->fill(source, draft,
		     &(struct sample_request){ .now_ns = now_ns, .timeout_ns = 60 * NS_PER_S });
	return draft;
}

TEST(a_tree_gives_identities_that_follow_the_process)
{
	struct source_context context = { .root_fd = scratch_tree_open() };
	struct source *source = identity_source_open(&context);
	const struct snapshot *snapshot = sample(source, 0, 300);

	assert_int_equal(snapshot->process_count, 2);
	assert_contains(snapshot_source(snapshot, "identity")->reason, "no proc/");
	snapshot_release(snapshot);

	scratch_tree_add_process((struct process_id){ 10, 100 }, 0, "slurmstepd", "", STEP);
	scratch_tree_add_process((struct process_id){ 20, 200 }, 10, "torchrun", "torchrun", STEP);
	scratch_tree_add_process((struct process_id){ 30, 300 }, 20, "a) \033[2J", "train", STEP);
	scratch_tree_add_process((struct process_id){ 40, 400 }, 0, "gputop-qos-hold", "", STEP);
	snapshot = sample(source, 0, 300);
	assert_int_equal(snapshot->process_count, 1);
	assert_string_equal(snapshot->processes->name, "a) ?[2J");
	assert_string_equal(snapshot->processes->command, "train");
	assert_string_equal(snapshot->processes->user, "root");
	assert_string_equal(snapshot->processes->job, "slurm:8812");
	assert_int_equal(snapshot->processes->launcher_pid.value, 10);
	snapshot_release(snapshot);

	scratch_tree_add_process((struct process_id){ 30, 300 }, 1, "orphan", "retitled", STEP);
	snapshot = sample(source, 10 * NS_PER_S, 300);
	assert_string_equal(snapshot->processes->command, "retitled");
	assert_int_equal(snapshot->processes->ancestor_count, 2);
	snapshot_release(snapshot);

	scratch_tree_add_process((struct process_id){ 30, 900 }, 0, "successor", "", "0::/\n");
	snapshot = sample(source, 10 * NS_PER_S, 900);
	assert_string_equal(snapshot->processes->command, "successor");
	assert_false(snapshot->processes->launcher_pid.known);
	snapshot_release(snapshot);
	source->close(source);
	scratch_tree_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tree_gives_identities_that_follow_the_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
