/* Tests which processes of a made-up /proc count as one job, and which rank each gets. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "node/process/identity.h"
#include "node/process/rank_evidence.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define SHELL 10
#define BATCH_JOB "0::/system.slice/slurmstepd.scope/job_8812/step_batch/user/task_0\n"
#define OTHER_BATCH_JOB "0::/system.slice/slurmstepd.scope/job_8813/step_batch/user/task_0\n"
#define SPAWNED "python3 -c from multiprocessing.spawn import spawn_main; spawn_main(fd=5)"
#define TORCH "MASTER_ADDR=127.0.0.1 MASTER_PORT=29500 WORLD_SIZE=2"

/* A process from pid 100 on uses the GPU. It starts at the tick that equals its pid. */
struct made_up {
	pid_t pid, parent;
	const char *command;
	const char *environment; /* spaces separate the variables */
	const char *cgroup;
	int uid, stack;
	bool is_fork;
};

static void add_process(const struct made_up *process)
{
	char path[256], text[512], name[16];

	text_format(name, sizeof(name), "%.*s", (int)strcspn(process->command, " "),
		    process->command);
	scratch_tree_add_process((struct process_id){ process->pid, process->pid }, process->parent,
				 name, process->command, process->cgroup ?: "0::/\n");
	snprintf(text, sizeof(text),
		 "%d (%s) S %d 0 0 0 0 %d 0 0 0 0 0 0 0 0 20 0 1 0 %d 0 0 0 0 0 %d", process->pid,
		 name, process->parent, process->is_fork ? 0x40 : 0, process->pid, process->stack);
	scratch_tree_write(text_format(path, sizeof(path), "proc/%d/stat", process->pid), text);
	snprintf(text, sizeof(text), "Name:\tany\nUid:\t%d\n", process->uid);
	scratch_tree_write(text_format(path, sizeof(path), "proc/%d/status", process->pid), text);
	FILE *file = fopen(text_format(path, sizeof(path), "%s/proc/%d/environ",
				       scratch_tree_path(), process->pid),
			   "w");

	assert_non_null(file);
	for (const char *letter = process->environment ?: ""; *letter; letter++)
		fputc(*letter == ' ' ? '\0' : *letter, file);
	fclose(file);
}

static void append_number(char *text, size_t size, const char *prefix, struct opt_int number)
{
	if (number.known)
		text_append(text, size, "%s%d", prefix, (int)number.value);
	else
		text_append(text, size, "%s-", prefix);
}

/* Checks the GPU processes against @expected, which has "LAUNCHER_PID/RANK" for each. */
static void check_jobs(enum job_grouping grouping, const char *expected,
		       const struct made_up *processes)
{
	struct settings settings = { .grouping = (int)grouping };
	struct source_context context = { .root_fd = scratch_tree_open(), .settings = &settings };
	struct source *source = identity_source_open(&context);
	struct snapshot *draft = draft_new();
	char found[256] = "";

	add_process(&(struct made_up){ .pid = SHELL, .command = "bash" });
	for (const struct made_up *each = processes; each->pid; each++) {
		add_process(each);
		if (each->pid < 100)
			continue;
		struct process *process =
			ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

		process->id = (struct process_id){ each->pid, each->pid };
		ARENA_PUSH(draft->arena, process->queues, process->queue_count);
	}
	source->fill(source, draft, &(struct sample_request){ .timeout_ns = 60 * NS_PER_S });
	for_each(process, draft->processes, draft->process_count) {
		append_number(found, sizeof(found), found[0] ? " " : "", process->launcher_pid);
		append_number(found, sizeof(found), "/", process->rank);
	}
	snapshot_release(draft);
	source->close(source);
	scratch_tree_close();
	assert_string_equal(found, expected);
}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define CHECK_JOBS(grouping, expected, ...)                                                        \
	check_jobs(grouping, expected, (const struct made_up[]){ __VA_ARGS__, { 0 } })

TEST(strangers_from_one_shell_stay_apart)
{
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 100, SHELL, "python3 train.py --lr 1" },
		   { 101, SHELL, "python3 train.py --lr 1" });
	/* The shell has exported rank variables, so both have the same ones. */
	CHECK_JOBS(GROUP_RANKS, "-/0 -/0", { 100, SHELL, "python3 a.py", "RANK=0 " TORCH },
		   { 101, SHELL, "python3 a.py", "RANK=0 " TORCH });
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 100, SHELL, "python3 a.py --rank 8 --lr 1" },
		   { 101, SHELL, "python3 a.py --rank 16 --lr 2" });
	/* A sweep over LoRA's rank differs in nothing else. */
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 100, SHELL, "python3 a.py --rank 8" },
		   { 101, SHELL, "python3 a.py --rank 16" });
	CHECK_JOBS(GROUP_RANKS, "-/8 -/16", { 100, SHELL, "python3 a.py", "RANK=8" },
		   { 101, SHELL, "python3 a.py", "RANK=16" });
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 20, SHELL, "python3 jupyter-lab" },
		   { 100, 20, "python3 -m ipykernel" }, { 101, 20, "python3 -m ipykernel" });
}

TEST(a_rendezvous_joins_ranks_of_one_user_and_label)
{
	CHECK_JOBS(GROUP_RANKS, "100/0 100/1 -/1", { 20, SHELL, "bash" },
		   { 100, SHELL, "python3 a.py", "RANK=0 " TORCH },
		   { 101, 20, "python3 b.py", "RANK=1 " TORCH },
		   { 102, SHELL, "python3 a.py", "RANK=1 " TORCH, .uid = 1000 });
	CHECK_JOBS(GROUP_RANKS, "-/0 -/1", { 100, SHELL, "a", "RANK=0 " TORCH, BATCH_JOB },
		   { 101, SHELL, "a", "RANK=1 " TORCH, OTHER_BATCH_JOB });
	CHECK_JOBS(GROUP_RANKS, "-/0 -/1",
		   { 100, SHELL, "a", "RANK=0 MASTER_ADDR=h MASTER_PORT=1 WORLD_SIZE=2" },
		   { 101, SHELL, "a", "RANK=1 MASTER_ADDR=h MASTER_PORT=2 WORLD_SIZE=2" });
}

TEST(ranks_of_one_script_need_no_rendezvous)
{
	CHECK_JOBS(GROUP_RANKS, "100/0 100/1", { 100, SHELL, "python3 a.py", "RANK=0" },
		   { 101, SHELL, "python3 a.py", "RANK=1" });
	CHECK_JOBS(GROUP_RANKS, "100/- 100/-", { 100, SHELL, "python3 a.py --local_rank=0 -x" },
		   { 101, SHELL, "python3 a.py --local_rank=1 -x" });
	CHECK_JOBS(GROUP_RANKS, "100/- 100/-", { 100, SHELL, "python3 a.py --rank 8" },
		   { 101, SHELL, "python3 a.py --rank 9" });
	/* Rank 0 is there twice, so these are two jobs that cannot be told apart. */
	CHECK_JOBS(GROUP_RANKS, "-/0 -/1 -/0", { 100, SHELL, "a", "RANK=0" },
		   { 101, SHELL, "a", "RANK=1" }, { 102, SHELL, "a", "RANK=0" });
}

TEST(workers_belong_to_the_program_that_started_them)
{
	CHECK_JOBS(GROUP_RANKS, "20/- 20/- 21/-", { 20, SHELL, "python3 a.py" },
		   { 21, SHELL, "python3 a.py" }, { 100, 20, SPAWNED }, { 101, 20, SPAWNED },
		   { 102, 21, SPAWNED });
	CHECK_JOBS(GROUP_RANKS, "20/- 20/-", { 20, SHELL, "python3 batch.py" },
		   { 30, 20, "VLLM::EngineCore" }, { 100, 30, "VLLM::Worker_TP0" },
		   { 101, 30, "VLLM::Worker_TP1" });
	CHECK_JOBS(GROUP_RANKS, "100/3 100/-", { 100, SHELL, "a", "RANK=3", .stack = 7 },
		   { 101, 100, "loader", "RANK=3", .stack = 7, .is_fork = true });
	/* These two are orphans, which the shell has adopted. */
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 100, SHELL, "a", .stack = 7, .is_fork = true },
		   { 101, SHELL, SPAWNED });
}

TEST(the_script_that_starts_itself_again_is_rank_0)
{
	CHECK_JOBS(
		GROUP_RANKS, "100/0 100/1", { 100, SHELL, "python3 fit.py" },
		{ 101, 100, "/usr/bin/python3 /home/a/fit.py", "LOCAL_RANK=1 NODE_RANK=0 " TORCH });
	CHECK_JOBS(GROUP_RANKS, "-/- -/-", { 100, SHELL, "python3 sweep.py" },
		   { 101, 100, "python3 fit.py" });
}

TEST(an_inherited_rank_is_unknown)
{
	CHECK_JOBS(GROUP_RANKS, "20/- 20/-", { 20, SHELL, "python3 a.py" },
		   { 100, 20, SPAWNED, "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1" },
		   { 101, 20, SPAWNED, "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1" });
	CHECK_JOBS(GROUP_RANKS, "-/-", { 100, SHELL, "a", "SLURM_PROCID=0 SLURM_NTASKS=8" });
}

TEST(ray_workers_are_joined_by_their_job)
{
	CHECK_JOBS(GROUP_RANKS, "100/- 100/- -/- -/- -/-", { 20, SHELL, "raylet" },
		   { 100, 20, "ray::A", "RAY_JOB_ID=01000000" },
		   { 101, 20, "ray::B", "RAY_JOB_ID=01000000" },
		   { 102, 20, "ray::A", "RAY_JOB_ID=02000000" },
		   { 103, 20, "ray::A", "RAY_JOB_ID=ffffffff" },
		   { 104, 20, "ray::A", "RAY_JOB_ID=ffffffff" });
}

TEST(a_label_joins_only_on_request_and_never_by_a_unit)
{
#define LABELLED                                                                                   \
	{ 100, SHELL, "a", NULL, BATCH_JOB }, { 101, SHELL, "b", NULL, BATCH_JOB, .uid = 1000 },   \
		{ 102, SHELL, "a", NULL, OTHER_BATCH_JOB },                                        \
		{ 103, SHELL, "a", NULL, "0::/system.slice/cron.service\n" },                      \
		{ 104, SHELL, "a", NULL, "0::/system.slice/cron.service\n" }
	CHECK_JOBS(GROUP_RANKS, "-/- -/- -/- -/- -/-", LABELLED);
	CHECK_JOBS(GROUP_LABEL, "100/- 100/- -/- -/- -/-", LABELLED);
}

TEST(a_label_that_is_imitated_in_another_cgroup_joins_nothing)
{
	CHECK_JOBS(GROUP_LABEL, "100/- -/- 100/-", { 100, SHELL, "a", NULL, BATCH_JOB },
		   { 101, SHELL, "b", NULL,
		     "0::/user.slice/user-1000.slice/user@1000.service/slurm/job_8812\n",
		     .uid = 1000 },
		   { 102, SHELL, "c", NULL,
		     "0::/system.slice/slurmstepd.scope/job_8812/step_0/user/task_1\n" });
}

TEST(a_ray_workers_log_is_read_only_if_it_owns_it)
{
	int root_fd = scratch_tree_open();
	char status[64];

	scratch_tree_write("proc/100/fd/1", ":job_id:01000000\n");
	for (unsigned is_other = 0; is_other <= 1; is_other++) {
		snprintf(status, sizeof(status), "Name:\tray\nUid:\t%u\n", geteuid() + is_other);
		scratch_tree_write("proc/100/status", status);
		struct rank_evidence evidence = rank_evidence_read(root_fd, 100, true);

		assert_string_equal(evidence.ray_job, is_other ? "" : "01000000");
	}
	scratch_tree_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(strangers_from_one_shell_stay_apart),
		cmocka_unit_test(a_rendezvous_joins_ranks_of_one_user_and_label),
		cmocka_unit_test(ranks_of_one_script_need_no_rendezvous),
		cmocka_unit_test(workers_belong_to_the_program_that_started_them),
		cmocka_unit_test(the_script_that_starts_itself_again_is_rank_0),
		cmocka_unit_test(an_inherited_rank_is_unknown),
		cmocka_unit_test(ray_workers_are_joined_by_their_job),
		cmocka_unit_test(a_label_joins_only_on_request_and_never_by_a_unit),
		cmocka_unit_test(a_label_that_is_imitated_in_another_cgroup_joins_nothing),
		cmocka_unit_test(a_ray_workers_log_is_read_only_if_it_owns_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
