#include "config_faults.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "claimant.h"
#include "qos/config.h"
#include "qos/memory.h"
#include "verdict.h"

/* glibc follows these back-references until its stack overflows. */
#define CRASHING_MATCH "cmd:(|)(\\1\\1)*"

/* Opening a FIFO with no writer blocks, as opening a file on a dead network file system would. */
static void block_config_file(void)
{
	if (mkfifo(CONFIG_PATH, 0600))
		err(EXIT_FAILURE, CONFIG_PATH);
}

/* The round's other commands may be waiting to open the FIFO. They find an empty file. */
static void unblock_config_file(void)
{
	int fd = open(CONFIG_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0 || unlink(CONFIG_PATH))
		err(EXIT_FAILURE, CONFIG_PATH);
	close(fd);
}

void config_faults_resume_all(struct round *round, bool is_first_fault)
{
	/* With other claimants, or after other faults, the job may rightly be held again. */
	bool must_free_job = is_first_fault && claimant_has_started_command(round);

	block_config_file();
	round->commands[round->command_count++] = node_start(
		(char *[]){ "gputop-qos", "resume", "--all", NULL }, ROUND_LOG, ROUND_LOG);
	verdict_await_command(round, VERDICT_FROZEN, "`resume --all` does not end");
	unblock_config_file();
	if (must_free_job)
		for_each(rank, round->ranks, round->plan->ranks)
			verdict_await_running(round, rank, "`resume --all` does not free the job");
}

void config_faults_clean_up(void)
{
	unlink(CONFIG_PATH);
}

/* The check at the round's end fails if any of its commands has crashed. */
void config_faults_give_bad_regex(struct round *round, pid_t pid)
{
	char target[16];

	snprintf(target, sizeof(target), "%d", pid);
	round->commands[round->command_count++] = node_start(
		(char *[]){ "gputop-qos", "--online", CRASHING_MATCH, "suspend", target, NULL },
		ROUND_LOG, ROUND_LOG);
}
