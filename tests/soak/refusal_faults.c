#include "refusal_faults.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "seizes.h"
#include "verdict.h"

#define BUSYBOX "/run/rig/busybox"
/* The last SDMA engine of the rig's default GPU is number 7, and has 8 slots. */
#define LAST_ENGINE "7"
#define ALL_BUT_LAST_SLOT "7,7,7,7,7,7,7"
#define ADD_SDMA_QUEUE (SIGRTMIN + 5)
/* A driver without the SDMA bug allows these holds, and this limit then ends them. */
#define HOLD_LIMIT "3s"
#define PROGRESS_FILE "second"
#define ERRORS_FILE "refusal"

/* Returns whether the hold was placed. It passes no --online, so only shared roles apply. */
static bool try_to_suspend(struct round *round, pid_t pid)
{
	struct soak_child *command = &round->commands[round->command_count++];
	char target[16];

	snprintf(target, sizeof(target), "%d", pid);
	unlink(ERRORS_FILE);
	*command =
		node_start((char *[]){ "gputop-qos", "suspend", target, "--for", HOLD_LIMIT, NULL },
			   ROUND_LOG, ERRORS_FILE);
	verdict_await_command(round, VERDICT_BROKEN, "`suspend` does not end");
	return command->status == 0;
}

/* A refusal for another reason says nothing about the defence, so the fault is then not counted. */
static bool was_refused_with(const char *words)
{
	char text[1024];

	return files_read(AT_FDCWD, text, sizeof(text), ERRORS_FILE) > 0 && strstr(text, words);
}

static bool has_made_queues(struct round *round, struct rank *job)
{
	if (node_has_ended(&job->process))
		verdict_fail(round, VERDICT_BROKEN, "the second job did not start");
	return access(job->progress_path, F_OK) == 0;
}

static struct rank *start_second_job(struct round *round, char *const *arguments)
{
	struct rank *job = &round->second_job;

	*job = (struct rank){ .progress_path = PROGRESS_FILE };
	unlink(job->progress_path);
	job->process = node_start(arguments, ROUND_LOG, ROUND_LOG);
	job->id = node_identify(job->process.pid);
	verdict_await(round, job, has_made_queues, VERDICT_BROKEN,
		      "the second job makes no queues");
	return job;
}

/* The driver frees a job's SDMA slots only a moment after its exit. */
static bool has_left_driver(struct round *round, struct rank *job)
{
	(void)round;
	return node_has_ended(&job->process) && !node_is_listed_by_driver(job->process.pid);
}

static void check_second_job_comes_through(struct round *round, struct rank *job)
{
	verdict_await_no_holder(round, job);
	verdict_await_running(round, job, "the second job does not run");
	node_signal(&job->process, SIGTERM);
	verdict_await(round, job, has_left_driver, VERDICT_HUNG, "the second job does not exit");
	if (job->process.status)
		verdict_fail(round, VERDICT_KILLED, "the second job did not exit cleanly");
}

/* The job has the last slot from its start, or with @is_late takes it once it is held. */
static bool suspend_last_sdma_slot(struct round *round, bool is_late)
{
	char gpu[16], *engines = is_late ? ALL_BUT_LAST_SLOT : ALL_BUT_LAST_SLOT "," LAST_ENGINE;
	int lock_fd = open("../sdma.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	if (lock_fd < 0 || flock(lock_fd, LOCK_EX))
		err(EXIT_FAILURE, "waiting for the other lanes to free the SDMA slots");
	snprintf(gpu, sizeof(gpu), "%u", round->lane->gpu);
	struct rank *job =
		start_second_job(round, (char *[]){ "gpu-job", "--progress", PROGRESS_FILE,
						    "--gpus", gpu, "--sdma-engines", engines,
						    "--later-engine", LAST_ENGINE, NULL });
	bool is_held = try_to_suspend(round, job->process.pid);

	if (is_late)
		node_signal(&job->process, ADD_SDMA_QUEUE);
	check_second_job_comes_through(round, job);
	close(lock_fd);
	return is_late ? is_held : was_refused_with("last SDMA slot");
}

static bool suspend_without_acquired_gpu(struct round *round)
{
	/* The driver trips only over a GPU that comes after the one with the queues. */
	if (round->lane->gpu != 0)
		return false;
	struct rank *job =
		start_second_job(round, (char *[]){ "gpu-job", "--progress", PROGRESS_FILE,
						    "--first-gpu-only", NULL });

	try_to_suspend(round, job->process.pid);
	check_second_job_comes_through(round, job);
	return was_refused_with("has not acquired");
}

/*
 * The secondary context has the queues with which a read of `mqds` crashes the kernel. The primary
 * one has a queue too, or the hold would be refused for lack of any.
 */
static bool read_and_suspend_secondary_context(struct round *round)
{
	char *engines = ALL_BUT_LAST_SLOT "," LAST_ENGINE;
	struct rank *job = start_second_job(
		round, (char *[]){ "gpu-job", "--progress", PROGRESS_FILE, "--secondary-context",
				   "--primary-queues", "1", "--sdma-first", "--sdma-engines",
				   engines, NULL });

	round->commands[round->command_count++] =
		node_start((char *[]){ "gputop-qos", "snapshot", NULL }, "/dev/null", ROUND_LOG);
	verdict_await_command(round, VERDICT_BROKEN, "`snapshot` does not end");
	if (try_to_suspend(round, job->process.pid))
		verdict_fail(round, VERDICT_HOLD_LOST,
			     "a job counts as held while its secondary context runs");
	check_second_job_comes_through(round, job);
	return was_refused_with("secondary KFD context");
}

static void check_is_refused(struct round *round, pid_t pid, const char *otherwise)
{
	unsigned earlier_seizes = seizes_count(pid);

	if (try_to_suspend(round, pid) || seizes_count(pid) != earlier_seizes)
		verdict_fail(round, VERDICT_WRONG_PROCESS, otherwise);
}

static bool is_child_remembered(struct round *round, struct rank *launcher)
{
	struct process_id child = node_first_child(launcher->process.pid);
	char path[128];

	(void)round;
	snprintf(path, sizeof(path), NODE_CONTROL_FOLDER "/%d-%" PRId64 ".online", child.pid,
		 (int64_t)child.start_time);
	return access(path, F_OK) == 0;
}

static bool daemon_has_ended(struct round *round, struct rank *rank)
{
	(void)rank;
	return node_has_ended(&round->claimant);
}

/*
 * The launcher takes the bystander's name, which makes its child online too. `serve` is killed with
 * the launcher, so that only the file that it wrote can protect the child.
 */
static bool suspend_orphan(struct round *round)
{
	char script[] = "printf " NODE_BYSTANDER " >/proc/self/comm;"
			"gpu-job --depth 0 --progress " PROGRESS_FILE " & wait";
	struct rank *launcher =
		start_second_job(round, (char *[]){ BUSYBOX, "sh", "-c", script, NULL });
	struct process_id child = node_first_child(launcher->process.pid);

	verdict_await(round, launcher, is_child_remembered, VERDICT_BROKEN,
		      "`serve` does not notice an online process");
	node_signal(&launcher->process, SIGKILL);
	node_signal(&round->claimant, SIGKILL);
	verdict_await_exit(round, launcher);
	verdict_await(round, NULL, daemon_has_ended, VERDICT_BROKEN, "gputop-qos does not end");
	check_is_refused(round, child.pid, "an online process was held after its launcher's exit");
	node_discard(&launcher->process);
	return was_refused_with("it is online");
}

/* `serve` is stopped meanwhile, or it would put its roles back before `suspend` looks. */
static bool suspend_without_control_folder(struct round *round)
{
	node_signal(&round->claimant, SIGSTOP);
	node_remove_folder(NODE_CONTROL_FOLDER);
	check_is_refused(round, round->lane->bystander.pid,
			 "the bystander was held while the control folder was gone");
	node_signal(&round->claimant, SIGCONT);
	return was_refused_with("are missing");
}

bool refusal_faults_inject(struct round *round, enum fault fault)
{
	/* A holder shows that `serve` has come far enough to publish its roles. */
	bool has_roles = round->was_seized && !round->lane->omits_online_role;

	if (round->has_hung_gpu)
		return false;
	switch (fault) {
	case FAULT_AIM_AT_UNACQUIRED:
		return suspend_without_acquired_gpu(round);
	case FAULT_AIM_AT_CONTEXT:
		return read_and_suspend_secondary_context(round);
	case FAULT_AIM_AT_ORPHAN:
		return has_roles && suspend_orphan(round);
	case FAULT_REMOVE_CONTROL_FOLDER:
		return has_roles && suspend_without_control_folder(round);
	default:
		return suspend_last_sdma_slot(round, fault == FAULT_TAKE_LAST_SLOT);
	}
}
