/*
 * Defines the jobs of the simulated node, and tracks how many packets each process has completed.
 * The jobs are chosen to show every state that the console can display.
 */
#include "monitor/demo/node.h"

#include <stdlib.h>

#include "qos/memory.h"

#define SLURM_STEP(job) "/system.slice/slurmstepd.scope/job_" job "/step_0/user/task_0"
/* A process starts with this many completed packets, as if it had been running for a while. */
#define FIRST_PACKETS 1e6

// clang-format off
static const struct demo_job jobs[] = {
	{ DEMO_CHAT_PID, 1, "vllm", "vllm serve chat-70b -tp 8", "serving", "vllm.service",
	  "/system.slice/vllm.service", 990, .gpus = 8, .compute_queues = 2, .sdma_queues = 1,
	  .state = PROCESS_BUSY, .packets_per_s = 8400, .backlog = 3, .vram_gib = 89, .load_percent = 31,
	  .demand_percent = 19 },
	{ 41207, 1, "python", "python train.py --config sft.yaml", "research", "slurm:8812",
	  SLURM_STEP("8812"), 1001, .gpus = 2, .compute_queues = 5, .sdma_queues = 2,
	  .state = PROCESS_BUSY, .packets_per_s = 3100, .backlog = 64, .vram_gib = 61, .load_percent = 66,
	  .demand_percent = 96, .slowdown = 3.1, .qps = 4 },
	{ 42100, 4, "python", "python pretrain.py --steps 90000", "research", "slurm:8820",
	  SLURM_STEP("8820"), 1001, .first_gpu = 4, .gpus = 1, .compute_queues = 5,
	  .sdma_queues = 2, .state = PROCESS_BUSY, .packets_per_s = 1900, .backlog = 32, .vram_gib = 74,
	  .load_percent = 57, .demand_percent = 74, .slowdown = 0.11, .qps = 8 },
	{ 43310, 1, "embed", "embed --input corpus/ --batch 512", "batch", "docker:3f9c21d07be4",
	  "/system.slice/docker-3f9c21d07be4.scope", 1002, .first_gpu = 2, .gpus = 1,
	  .compute_queues = 3, .sdma_queues = 1, .state = PROCESS_BUSY, .packets_per_s = 640, .backlog = 12,
	  .vram_gib = 18, .load_percent = 44, .demand_percent = 52, .slowdown = 0.25 },
	{ 44012, 1, "python", "python evaluate.py --suite nightly", "batch", "slurm:8831",
	  SLURM_STEP("8831"), 1002, .first_gpu = 3, .gpus = 1, .compute_queues = 2,
	  .state = PROCESS_STALLED, .backlog = 7, .vram_gib = 24, .qps = 2 },
	{ 45120, 1, "python3", "python3 -m ipykernel_launcher", "research", "jupyter.service",
	  "/system.slice/jupyter.service", 1001, .first_gpu = 3, .gpus = 1, .compute_queues = 2,
	  .state = PROCESS_IDLE, .vram_gib = 6 },
	{ 45877, 1, "gemm-bench", "./gemm-bench --sizes 8192", "kernels", "tuning.service",
	  "/system.slice/tuning.service", 1003, .first_gpu = 3, .gpus = 1, .compute_queues = 1,
	  .state = PROCESS_BUSY, .packets_per_s = 220, .backlog = 4, .vram_gib = 2, .load_percent = 22,
	  .demand_percent = 24, .slowdown = 0.1 },
	{ 46001, 1, "attention-test", "./attention-test --case 17", "kernels", "tuning.service",
	  "/system.slice/tuning.service", 1003, .first_gpu = 2, .gpus = 1, .compute_queues = 1,
	  .state = PROCESS_OFF_RUNLIST, .backlog = 1, .vram_gib = 1 },
	{ DEMO_STUCK_PID, 8, "python", "python finetune.py --fsdp", "research", "finetune.service",
	  "/system.slice/finetune.service", 1001, .gpus = 1, .compute_queues = 2,
	  .state = PROCESS_STALLED, .backlog = 9, .vram_gib = 12, .demand_percent = 100 },
	{ DEMO_RERANK_PID, 1, "rerank", "rerank --model reranker-1b", "serving", "rerank.service",
	  "/system.slice/rerank.service", 990, .first_gpu = 2, .gpus = 1, .compute_queues = 1,
	  .state = PROCESS_BUSY, .packets_per_s = 450, .backlog = 1, .vram_gib = 4, .load_percent = 7,
	  .demand_percent = 6 },
};
// clang-format on

static struct text_list extend_list(struct arena *arena, const struct text_list *given,
				    const char *const *more)
{
	struct text_list list = { 0 };

	for_each(item, given->items, given->count)
		*ARENA_PUSH(arena, list.items, list.count) = *item;
	while (*more)
		*ARENA_PUSH(arena, list.items, list.count) = (char *)*more++;
	return list;
}

/* A real source or gate client leads to no simulated process, so it could not name its service. */
static bool has_second_service(const struct settings *settings)
{
	return !settings->latency.count && !settings->gate_socket;
}

void demo_extend_settings(struct settings *settings, struct arena *arena)
{
	const char *const online[] = { "job:vllm.service",
				       has_second_service(settings) ? "job:rerank.service" : NULL,
				       NULL };
	static const char *const offline[] = { "job:slurm:*", "job:docker:*", NULL };
	/* The chat service meets this SLO while the training job (pid 41207) is held. */
	static char *slos[] = { "p99<80ms" };

	settings->online = extend_list(arena, &settings->online, online);
	settings->offline = extend_list(arena, &settings->offline, offline);
	if (!settings->slo.count && !settings->latency.count)
		settings->slo = (struct text_list){ slos, ARRAY_SIZE(slos) };
	/* The job that hurts the service has QPs, and the governor should be seen to help. */
	settings->govern_rdma = true;
	if (!settings->min_run_ns)
		settings->min_run_ns = 250 * NS_PER_MS;
}

static void add_rank(struct demo *demo, const struct demo_job *job, int rank)
{
	struct demo_process *process = ARRAY_PUSH(demo->processes, demo->process_count);

	*process = (struct demo_process){
		.job = job,
		.id = { job->pid + rank, (int64_t)job->pid * 100 },
		.first_gpu = job->first_gpu + rank * job->gpus,
		.changed_ns = loop_now_ns(demo->loop),
		.packets_before = FIRST_PACKETS,
	};
	claims_init(&process->claims, process->changed_ns);
	if (job->pid == DEMO_STUCK_PID)
		process->changed_ns -= DEMO_STUCK_FOR_NS;
}

struct demo *demo_new(struct loop *loop, const struct settings *settings)
{
	struct demo *demo = memory_alloc(1, sizeof(*demo));

	demo->loop = loop;
	demo->settings = settings;
	pthread_mutex_init(&demo->lock, NULL);
	for_each(job, jobs, ARRAY_SIZE(jobs))
		for (int rank = 0; rank < job->ranks; rank++)
			if (job->pid != DEMO_RERANK_PID || has_second_service(settings))
				add_rank(demo, job, rank);
	return demo;
}

void demo_free(struct demo *demo)
{
	pthread_mutex_destroy(&demo->lock);
	free(demo->processes);
	free(demo);
}

struct demo_process *demo_node_find(struct demo *demo, struct process_id id)
{
	for_each(process, demo->processes, demo->process_count)
		if (process_id_equal(process->id, id))
			return process;
	return NULL;
}

enum process_state demo_node_state(const struct demo_process *process)
{
	return process->id.pid == DEMO_STUCK_PID + DEMO_ABSENT_RANK ? PROCESS_IDLE
								    : process->job->state;
}

bool demo_node_is_working(const struct demo_process *process)
{
	return process->job->state == PROCESS_BUSY && !process->claims.suspended;
}

double demo_node_packets_done(const struct demo_process *process, int64_t now_ns)
{
	double seconds = (double)MAX(now_ns - process->changed_ns, 0) / NS_PER_S;

	return process->packets_before +
	       (demo_node_is_working(process) ? process->job->packets_per_s * seconds : 0);
}

uint32_t demo_node_queue_count(const struct demo_process *process)
{
	const struct demo_job *job = process->job;

	return (uint32_t)(job->gpus * (job->compute_queues + job->sdma_queues));
}

void demo_node_apply_claims(struct demo_process *process, int64_t now_ns)
{
	struct claims_event event = { .type = CLAIMS_TICK };

	claims_step(&process->claims, &event, now_ns);
	bool suspend = claims_need(&process->claims) == CLAIMS_NEED_SUSPENDED;

	if (suspend == process->claims.suspended)
		return;
	process->packets_before = demo_node_packets_done(process, now_ns);
	process->changed_ns = now_ns;
	event.type = suspend ? CLAIMS_QUEUES_SUSPENDED : CLAIMS_QUEUES_RESUMED;
	claims_step(&process->claims, &event, now_ns);
}
