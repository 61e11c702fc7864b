#include "node/process/identity.h"
#include "node/process/job_label.h"
#include "node/process/launchers.h"
#include "qos/memory.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define ID "3f9c21d07be40123456789abcdef0123456789abcdef0123456789abcdef0123"
#define STEP "0::/system.slice/slurmstepd.scope/job_8812/step_0/user/task_0\n"

TEST(cgroups_give_labels)
{
	static const char *const cases[][2] = {
		{ STEP, "slurm:8812" },
		{ "4:freezer:/slurm_n7/uid_9/job_77/step_1\n"
		  "1:name=systemd:/system.slice/slurmd.service\n0::/\n",
		  "slurm:77" },
		{ "0::/system.slice/docker-" ID ".scope\r\n", "docker:3f9c21d07be4" },
		{ "3:cpu,cpuacct:/docker/" ID "\n", "docker:3f9c21d07be4" },
		{ "0::/machine.slice/libpod-" ID ".scope/container\n", "podman:3f9c21d07be4" },
		{ "0::/default/" ID "\n", "containerd:3f9c21d07be4" },
		{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod1f0c93aa_1111_"
		  "2222_3333_444455556666.slice/cri-containerd-" ID ".scope\n",
		  "pod:1f0c93aa" },
		{ "5:memory:/kubepods/pod1f0c93aa-1111-2222-3333-444455556666/" ID "\n",
		  "pod:1f0c93aa" },
		{ "0::/user.slice/user@1000.service/app.slice/train.service\n", "train.service" },
		{ "0::/mine/job_12\n", "" },
		{ "0::/\n", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = memory_copy_text(cases[i][0]);
		struct job_labels labels;
		enum job_label_kind kind = job_labels_parse(job_label_choose_cgroup(text), &labels);

		assert_string_equal(kind < JOB_LABEL_KINDS ? labels.text[kind] : "", cases[i][1]);
		free(text);
	}
}

static bool launches(const char *name, const char *command)
{
	struct ancestor parent = { .id.pid = 7, .name = name, .command = command };

	return launchers_find(&(struct process){ .ancestors = &parent, .ancestor_count = 1 }).known;
}

TEST(launchers_are_told_from_other_parents)
{
	assert_true(launches("pt_elastic", NULL));
	assert_true(launches("prterun", "prterun -n 8 ./train"));
	assert_true(launches("python3", "/opt/env/bin/python3 -u /opt/env/bin/torchrun train.py"));
	assert_true(launches("python", "python -W ignore -m torch.distributed.run train.py"));
	assert_true(launches("slurmstepd", "slurmstepd: [8812.0]"));
	assert_false(launches("slurmstepd", "slurmstepd: [8812.batch]"));
	assert_false(launches("bash", "bash -c torchrun train.py"));
	assert_false(launches("python", "python sweep.py --with torchrun"));
	assert_false(launches("python", "python -c torchrun"));
}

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
		cmocka_unit_test(cgroups_give_labels),
		cmocka_unit_test(launchers_are_told_from_other_parents),
		cmocka_unit_test(a_tree_gives_identities_that_follow_the_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
