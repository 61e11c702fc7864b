/*
 * The soak test, which runs in the rig's guest. Each round holds a job with the programs on PATH,
 * injects seeded random faults, and checks that the job came through. Several rounds run at once,
 * each in a process of its own (a lane). docs/soak.md describes the faults and the checks.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config_faults.h"
#include "gfx11.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "round.h"
#include "seizes.h"

/* The ptrace rule and a GPU reset are the whole node's, so each batch is sorted by them. */
#define BATCH 100
#define USUAL_TIMEOUT_MS 9000
#define HANG_TIMEOUT_MS 500
#define BYSTANDER_LOOK_US 20000

static const char usage[] = "usage: soak [-s SEED] [-f FIRST] [-n ROUNDS] [-l LANES] "
			    "[-p TIMEOUT_SECONDS] [-x (stop at a failure)] "
			    "[-r (repeat the first round)] "
			    "[-c (control rounds only)] [-u (leave bystanders unprotected)]";

static const char *const verdict_names[VERDICT_COUNT] = {
	"passed",
	"rounds broken",
	"jobs frozen",
	"jobs hung",
	"jobs killed",
	"signals lost",
	"wrong processes touched",
	"jobs disturbed",
	"holds lost",
	"kernel crashes risked",
};

static struct {
	int64_t seed, first, rounds, lanes, timeout_s;
	bool stops_at_failure, repeats_first, is_control, omits_online_role;
} options = { .seed = 1, .rounds = 1000, .lanes = 4, .timeout_s = 60 };

static struct totals *totals;
static struct node_kind guest;

static void parse_options(int argc, char **argv)
{
	int64_t *const numbers['z' + 1] = { ['s'] = &options.seed,
					    ['f'] = &options.first,
					    ['n'] = &options.rounds,
					    ['l'] = &options.lanes,
					    ['p'] = &options.timeout_s };

	for (int option; (option = getopt(argc, argv, "s:f:n:l:p:xrcu")) != -1;) {
		if (option == 'x')
			options.stops_at_failure = true;
		else if (option == 'r')
			options.repeats_first = true;
		else if (option == 'c')
			options.is_control = true;
		else if (option == 'u')
			options.omits_online_role = true;
		else if (!numbers[option] || !text_to_int(optarg, 0, INT32_MAX, numbers[option]))
			errx(STATUS_USAGE, "%s", usage);
	}
	if (optind < argc || !options.rounds || !options.lanes)
		errx(STATUS_USAGE, "%s", usage);
}

static unsigned count_rounds(int verdict)
{
	return totals->verdicts[0][verdict] + totals->verdicts[1][verdict];
}

static unsigned failures(void)
{
	unsigned count = 0;

	for (int verdict = VERDICT_BROKEN; verdict < VERDICT_COUNT; verdict++)
		count += count_rounds(verdict);
	return count;
}

static bool must_stop(void)
{
	return options.stops_at_failure && failures();
}

static pid_t must_fork(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(STATUS_FAILED, "fork");
	return pid;
}

static void play_round(const struct plan *plan, const struct lane *lane)
{
	char folder[16];
	int status, verdict = VERDICT_BROKEN;
	pid_t pid = must_fork();

	snprintf(folder, sizeof(folder), "%d", pid ? pid : getpid());
	if (!pid) {
		if (mkdir(folder, 0700) || chdir(folder))
			err(VERDICT_BROKEN, "%s", folder);
		round_play(plan, lane);
	}
	if (waitpid(pid, &status, 0) == pid && WIFEXITED(status) &&
	    WEXITSTATUS(status) < VERDICT_COUNT)
		verdict = WEXITSTATUS(status);
	totals->verdicts[plan->is_control][verdict]++;
	totals->jobs[plan->is_control][plan->job]++;
	totals->ways[plan->way] += !plan->is_control;
	totals->strict_rounds += plan->strict_ptrace;
	if (verdict)
		printf("FAILED (%s); replay: make soak SEED=%d FIRST=%u ROUNDS=100 "
		       "REPEAT=1%s%s%s\n",
		       verdict_names[verdict], (int)options.seed, plan->number,
		       plan->is_control ? " CONTROL=1" : "", guest.is_gfx11 ? " MODEL=gfx1100" : "",
		       guest.has_secondary_contexts ? " KERNEL=7" : "");
	node_remove_folder(folder);
}

/* Nothing can open the driver while the last round's reset is under way. */
static struct soak_child start_bystander(const struct lane *lane)
{
	int64_t give_up_ns = clock_now_ns(&system_clock) + lane->timeout_ns;
	struct soak_child bystander = { 0 };

	while (!bystander.pid || !node_mapped_queues(lane->gpu, bystander.pid)) {
		if (clock_now_ns(&system_clock) > give_up_ns)
			errx(STATUS_FAILED, "no job can start on GPU %u", lane->gpu);
		if (node_has_ended(&bystander))
			bystander = node_start_bystander(lane->gpu, 0);
		usleep(BYSTANDER_LOOK_US);
	}
	return bystander;
}

static _Noreturn void run_lane(unsigned index, const struct plan *plans, size_t count)
{
	struct lane lane = { .gpu = index % MAX(node_gpu_count(), 1U),
			     .timeout_ns = options.timeout_s * NS_PER_S,
			     .omits_online_role = options.omits_online_role,
			     .totals = totals };
	struct soak_child bystander = start_bystander(&lane);
	unsigned earlier_seizes = seizes_count(bystander.pid);

	lane.bystander = node_identify(bystander.pid);
	for (unsigned next; !must_stop() && (next = totals->next++) < count;)
		play_round(&plans[next], &lane);
	node_discard(&bystander);
	if (seizes_count(bystander.pid) != earlier_seizes) {
		printf("FAILED (%s): the bystander was seized\n",
		       verdict_names[VERDICT_WRONG_PROCESS]);
		totals->verdicts[0][VERDICT_WRONG_PROCESS]++;
	}
	exit(STATUS_DONE);
}

static void run_lanes(const struct plan *plans, size_t count)
{
	int status;

	totals->next = 0;
	for (unsigned lane = 0; lane < MIN(count, (size_t)options.lanes) && !must_stop(); lane++)
		if (!must_fork())
			run_lane(lane, plans, count);
	while (wait(&status) > 0)
		totals->verdicts[0][VERDICT_BROKEN] += status != 0;
}

static void run_batch(int64_t first, int64_t end, bool strict_ptrace)
{
	struct plan plans[BATCH];
	size_t count = 0;

	node_set_ptrace_rule(strict_ptrace);
	for (int64_t number = first; number < end; number++) {
		struct plan plan =
			plan_make(guest, (uint64_t)options.seed,
				  (unsigned)(options.repeats_first ? options.first : number));

		plan.is_control |= options.is_control;
		if (plan.strict_ptrace != strict_ptrace)
			continue;
		/* With no online process, `serve` holds nothing, so the round could not begin. */
		if (options.omits_online_role && plan.way == WAY_SERVE)
			continue;
		if (!plan_runs_alone(&plan)) {
			plans[count++] = plan;
			continue;
		}
		if (plan_has(&plan, FAULT_HANG_GPU))
			node_set_knob("queue_preemption_timeout_ms", HANG_TIMEOUT_MS);
		run_lanes(&plan, 1);
		config_faults_clean_up();
		node_set_knob("rig_hung_gpus", 0);
		node_set_knob("queue_preemption_timeout_ms", USUAL_TIMEOUT_MS);
	}
	run_lanes(plans, count);
}

static void check_rls_was_not_read(int watch_fd)
{
	if (!gfx11_was_rls_read(watch_fd))
		return;
	printf("FAILED (%s): rls was read under MES\n", verdict_names[VERDICT_CRASH_RISKED]);
	totals->verdicts[0][VERDICT_CRASH_RISKED]++;
}

static void report(void)
{
	for (int way = 0; way < WAY_COUNT; way++)
		printf("%7u rounds through %s\n", totals->ways[way], plan_way_names[way]);
	printf("%7u rounds under the older ptrace rule\n", totals->strict_rounds);
	printf("%7u rounds seen with a holder\n%7u rounds seen held\n", totals->seized,
	       totals->held);
	printf("%7u first faults while a holder was seen tracing\n", totals->met_tracing);
	printf("%7u holds seen to outlast harmless signals\n", totals->holds_kept);
	printf("%7u signals counted\n%7u pids reused\n", totals->signals, totals->pids_reused);
	puts("\nwith us control");
	for (int job = 0; job < JOB_KIND_COUNT; job++)
		printf("%7u %7u rounds with %s\n", totals->jobs[0][job], totals->jobs[1][job],
		       plan_job_names[job]);
	putchar('\n');
	for (int fault = 0; fault < FAULT_COUNT; fault++)
		printf("%7u %7u x %s\n", totals->faults[0][fault], totals->faults[1][fault],
		       plan_fault_name((enum fault)fault));
	putchar('\n');
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		printf("%7u %7u %s\n", totals->verdicts[0][verdict], totals->verdicts[1][verdict],
		       verdict_names[verdict]);
}

int main(int argc, char **argv)
{
	int64_t start_ns = clock_now_ns(&system_clock), end;
	char folder[] = "/tmp/soak.XXXXXX";

	parse_options(argc, argv);
	if (!node_gpu_count())
		errx(STATUS_REFUSED, "this is not the rig's guest; run `make soak`");
	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (totals == MAP_FAILED || !mkdtemp(folder) || chdir(folder))
		err(STATUS_FAILED, "setting up");
	setvbuf(stdout, NULL, _IOLBF, 0);
	seizes_start_counting();
	guest = node_find_kind();
	int rls_watch_fd = guest.is_gfx11 ? gfx11_watch_rls() : -1;

	setenv("TERM", "xterm", 1);
	end = options.first + options.rounds;
	for (int64_t first = options.first; first < end && !must_stop(); first += BATCH) {
		run_batch(first, MIN(first + BATCH, end), false);
		run_batch(first, MIN(first + BATCH, end), true);
		if (guest.is_gfx11)
			check_rls_was_not_read(rls_watch_fd);
		printf("seed %d: %u passed, %u failed, %d s\n", (int)options.seed,
		       count_rounds(VERDICT_PASSED), failures(),
		       (int)((clock_now_ns(&system_clock) - start_ns) / NS_PER_S));
	}
	report();
	return count_rounds(VERDICT_PASSED) == options.rounds && !failures() ? STATUS_DONE
									     : STATUS_FAILED;
}
