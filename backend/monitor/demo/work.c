#include "monitor/demo/work.h"

#include <math.h>

#include "node/work/work_process.h"
#include "qos/memory.h"

#define MOST_KERNELS 5

struct demo_kernel {
	const char *name;
	double percent;
	int64_t grid_x, grid_y;
};

/* The kernels of each job, the largest first. A job without any is idle, or waits in a barrier. */
static const struct {
	pid_t pid;
	struct demo_kernel kernels[MOST_KERNELS];
} job_kernels[] = {
	{ DEMO_CHAT_PID,
	  { { "Cijk_Alik_Bljk_BBS_BH_MT128x16x128", 47, 20480, 1 },
	    { "paged_attention_ll4mi_QKV_kernel", 29, 16384, 8 },
	    { "cross_device_reduce_1stage", 13, 18432, 1 },
	    { "fused_add_rms_norm_kernel", 7, 65536, 1 },
	    { "act_and_mul_kernel", 4, 65536, 1 } } },
	{ 41207,
	  { { "Cijk_Ailk_Bljk_BBS_BH_MT256x256x64", 52, 262144, 16 },
	    { "attn_bwd_dk_dv", 21, 16384, 32 },
	    { "attn_fwd", 12, 16384, 32 },
	    { "vectorized_elementwise_kernel<add>", 9, 2097152, 1 },
	    { "multi_tensor_apply_kernel<FusedAdam>", 6, 163840, 1 } } },
	{ 42100,
	  { { "Cijk_Ailk_Bljk_BBS_BH_MT256x256x64", 58, 262144, 16 },
	    { "ncclDevKernel_Generic", 24, 16384, 1 },
	    { "attn_fwd", 18, 16384, 32 } } },
	{ 43310,
	  { { "gemm<half, 128>", 71, 65536, 12 },
	    { "softmax_warp_forward", 19, 393216, 2 },
	    { "layer_norm", 10, 131072, 1 } } },
	{ 45877, { { "gemm<float, 256>", 100, 8192, 32 } } },
	{ 46001, { { "attention_case_17", 100, 4096, 8 } } },
	{ DEMO_STUCK_PID, { { "ncclDevKernel_Generic", 100, 16384, 1 } } },
	{ DEMO_RERANK_PID, { { "gemm<half, 64>", 78, 16384, 12 }, { "attn_fwd", 22, 4096, 12 } } },
};

static const struct demo_kernel *find_kernels(const struct demo_job *job)
{
	for_each(entry, job_kernels, ARRAY_SIZE(job_kernels))
		if (entry->pid == job->pid)
			return entry->kernels;
	return NULL;
}

/* As on a real node, the governor's holds are too short to count. */
static bool is_held_by_hand(const struct demo_process *process)
{
	for_each(claim, process->claims.slots, ARRAY_SIZE(process->claims.slots))
		if (claim->phase == CLAIM_ACTIVE && claim->terms.kind != HOLD_KIND_GOVERNOR)
			return process->claims.suspended;
	return false;
}

static double get_demand(const struct demo_process *process, int gpu, int64_t now_ns)
{
	double demand = process->job->demand_percent;

	if (is_held_by_hand(process) || demo_node_state(process) == PROCESS_IDLE ||
	    gpu < process->first_gpu || gpu >= process->first_gpu + process->job->gpus)
		return 0;
	return demand >= 100 ? 1 : demand / 100 * (1 + 0.02 * sin((double)now_ns / 7e9 + gpu));
}

static struct opt_real to_percent(double fraction)
{
	return known_real(round(1000 * fraction) / 10);
}

/* The processes on a GPU are busy independently of each other, and split an overlap in two. */
static struct gpu_load simulate_load(const struct demo *demo, const struct demo_process *process,
				     const struct gpu *gpu, int64_t now_ns)
{
	double demand = get_demand(process, gpu->index, now_ns), alone = demand;

	for_each(other, demo->processes, demo->process_count)
		if (other != process)
			alone *= 1 - get_demand(other, gpu->index, now_ns);
	struct gpu_load load = { .gpu_id = gpu->gpu_id.value,
				 .demand_percent = to_percent(demand),
				 .overlap_percent = to_percent(demand - alone) };

	if (load.overlap_percent.value <= WORK_MOST_OVERLAP_PERCENT)
		load.share_percent = to_percent((demand + alone) / 2);
	return load;
}

static size_t count_kernels(const struct demo_kernel *kernels)
{
	size_t count = 0;

	while (kernels && count < MOST_KERNELS && kernels[count].name)
		count++;
	return count;
}

/*
 * The first queue of a process that is not working has what stopped it, and its other queues wait
 * for that one.
 */
static struct queue_head simulate_head(const struct demo_process *simulated,
				       const struct process *process, const struct queue *queue)
{
	const struct demo_kernel *kernels = find_kernels(simulated->job);
	size_t count = count_kernels(kernels);
	bool is_working = demo_node_is_working(simulated);
	struct queue_head head = { .type = PACKET_BARRIER,
				   .age_ms = is_working ? 0 : process->state_ms.value };

	if (simulated->job->state != PROCESS_BUSY && queue != process->queues) {
		head.waits_for = "queue 0";
		head.waits_for_queue = known_int(0);
	} else if (!count) {
		head.waits_for = "signal 0x7f3a1c004080 (now 1)";
	} else {
		const struct demo_kernel *kernel =
			&kernels[(size_t)queue->read_index.value % count];

		head.type = PACKET_DISPATCH;
		head.kernel = kernel->name;
		head.grid = (struct opt_xyz){ true, { kernel->grid_x, kernel->grid_y, 1 } };
	}
	return head;
}

static void add_details(struct arena *arena, const struct demo_process *simulated,
			struct process *process)
{
	const struct demo_kernel *kernels = find_kernels(simulated->job);

	for_each(kernel, kernels, process->demand_percent.value > 0 ? count_kernels(kernels) : 0)
		*ARENA_PUSH(arena, process->kernels, process->kernel_count) =
			(struct kernel_time){ kernel->name, kernel->percent };
	for_each(queue, process->queues, process->queue_count) {
		queue->waiting_packets = queue->backlog_packets;
		if (queue->waiting_packets.value) {
			queue->head = arena_alloc(arena, sizeof(*queue->head));
			*queue->head = simulate_head(simulated, process, queue);
		}
	}
}

void demo_work_fill(const struct demo *demo, struct snapshot *draft,
		    const struct sample_request *request)
{
	for (size_t i = 0; i < demo->process_count; i++) {
		const struct demo_process *simulated = &demo->processes[i];
		struct process *process = &draft->processes[i];

		for_each(gpu, draft->gpus + simulated->first_gpu, simulated->job->gpus)
			*ARENA_PUSH(draft->arena, process->loads, process->load_count) =
				simulate_load(demo, simulated, gpu, request->now_ns);
		draft_sum_up_loads(process);
		if (sample_request_watches(request, process->id.pid))
			add_details(draft->arena, simulated, process);
	}
}
