/* Tests which job label each runtime's cgroup paths give. */
#include "node/process/job_label.h"
#include "qos/memory.h"
#include "support/unit.h"

#define ID "3f9c21d07be40123456789abcdef0123456789abcdef0123456789abcdef0123"
#define STEP "0::/system.slice/slurmstepd.scope/job_8812/step_0/user/task_0\n"

TEST(cgroups_give_labels)
{
	static const char *const cases[][2] = {
		{ STEP, "slurm:8812" },
		{ "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/user/task_0\n",
		  "slurm:s5K1KKYAYG5D00" },
		{ "0::/system.slice/n7_slurmstepd.scope/s5K1KKYAYG5D00/step_batch/user/task_0\r\n",
		  "slurm:s5K1KKYAYG5D00" },
		{ "0::/system.slice/slurmstepd.scope/system\n", "slurmstepd.scope" },
		{ "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D0\n", "slurmstepd.scope" },
		{ "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00x\n", "slurmstepd.scope" },
		{ "0::/system.slice/other.scope/s5K1KKYAYG5D00/step_0\n", "other.scope" },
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_give_labels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
