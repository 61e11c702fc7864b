/*
 * The demo's data source. On the sampler thread, it writes the simulated GPUs, processes and queues
 * into each snapshot, as the sources that read the kernel would. Each figure is computed from the
 * time and the state in node.h.
 */
#include <math.h>
#include <stdlib.h>

#include "monitor/demo/hardware.h"
#include "monitor/demo/node.h"
#include "monitor/demo/rdma.h"
#include "monitor/demo/work.h"
#include "qos/memory.h"

#define GIB (INT64_C(1) << 30)
#define FIRST_GPU_ID 63420
#define DEBUG_CAPABILITIES 0x20008000
#define RING_BYTES (INT64_C(1) << 20)
#define AQL_PACKET_BYTES 64
#define PROCESS_SLOTS 13
/* An idle notebook runs a cell now and then, with a queue of its own. */
#define NOTEBOOK_PERIOD_NS (20 * NS_PER_S)
#define EVICTION_MS 38
#define SDMA_PACKET_BYTES 64

struct demo_source {
	struct source source;
	struct demo *demo;
};

/* Returns a factor that drifts slowly around 1, differently for each @seed. */
static double variation(int64_t now_ns, int seed)
{
	double seconds = (double)now_ns / NS_PER_S;

	return 1 + 0.04 * sin(seconds / 3 + seed) + 0.02 * sin(seconds * 1.7 + 2 * seed);
}

static void add_gpu(struct snapshot *draft, int index)
{
	*ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count) = (struct gpu){
		.index = index,
		.node = index + 2,
		.card = index,
		.gpu_id = known_int(FIRST_GPU_ID - 997 * index),
		.pci = arena_format(draft->arena, "0000:%02x:00.0", 0x0a + 0x1c * index),
		.partition = known_int(0),
		.name = "MI308X",
		.gfx = "gfx942",
		.device_id = known_int(0x74a2),
		.render_minor = known_int(128 + 8 * index),
		.cus = known_int(80),
		.xccs = known_int(DEMO_XCCS),
		.capability = known_int(DEBUG_CAPABILITIES),
		.scheduler = SCHEDULER_CPSCH,
		.compute_queues = known_int(0),
		.processes = known_int(0),
		.process_slots = known_int(PROCESS_SLOTS),
		.queue_slots = known_int(DEMO_QUEUE_SLOTS),
		.vram_total_bytes = known_int(192 * GIB),
		.vram_used_bytes = known_int(0),
		.busy_percent = known_int(0),
		.power_cap_watts = known_real(650),
	};
}

static void simulate_sensors(struct gpu *gpu, int64_t now_ns)
{
	double load =
		fmin(round((double)gpu->busy_percent.value * variation(now_ns, gpu->index)), 100);

	gpu->busy_percent.value = (int64_t)load;
	gpu->power_watts = known_real(round(130 + 4.8 * load));
	gpu->temperature_celsius = known_real(round(40 + 0.35 * load));
}

/*
 * Adds the process's next queue. The job's packets and backlog are split among its compute queues.
 */
static void add_queue(struct snapshot *draft, struct process *process,
		      const struct demo_process *simulated, int64_t now_ns)
{
	const struct demo_job *job = simulated->job;
	int id = (int)process->queue_count, per_gpu = job->compute_queues + job->sdma_queues;
	int compute_count = job->gpus * job->compute_queues;
	int64_t done = (int64_t)demo_node_packets_done(simulated, now_ns) / compute_count + id;
	struct queue *queue = ARENA_PUSH(draft->arena, process->queues, process->queue_count);

	*queue = (struct queue){
		.id = known_int(id),
		.gpu_id = draft->gpus[simulated->first_gpu + id / per_gpu % job->gpus].gpu_id,
		.type = id % per_gpu < job->compute_queues ? QUEUE_COMPUTE : QUEUE_SDMA,
		.ring_base = known_int(0x7f0000000000 + process->id.pid % 200 * GIB +
				       2 * RING_BYTES * id),
		.ring_bytes = known_int(RING_BYTES),
		.in_runlist = known_bool(process->state != PROCESS_OFF_RUNLIST),
	};
	if (queue->type == QUEUE_SDMA) {
		queue->read_index = queue->write_index = known_int(done / 8 * SDMA_PACKET_BYTES);
	} else {
		int place = id / per_gpu * job->compute_queues + id % per_gpu;
		int64_t waiting = process->backlog_packets.value;
		int64_t backlog = waiting / compute_count + (place < waiting % compute_count);
		double rate = job->packets_per_s / compute_count * variation(now_ns, id + job->pid);

		queue->read_index = known_int(done);
		queue->write_index = known_int(done + backlog);
		queue->backlog_packets = known_int(backlog);
		queue->packets_per_s =
			known_real(demo_node_is_working(simulated) ? round(rate) : 0);
		process->packets_per_s.value += queue->packets_per_s.value;
	}
	queue->fill_percent = known_real(100.0 * (double)queue->backlog_packets.value *
					 AQL_PACKET_BYTES / RING_BYTES);
}

static void add_process(struct snapshot *draft, const struct demo_process *simulated,
			int64_t now_ns)
{
	const struct demo_job *job = simulated->job;
	struct process *process = ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

	*process = (struct process){
		.id = simulated->id,
		.name = job->name,
		.command = job->command,
		.user = job->user,
		.uid = known_int(job->uid),
		.cgroup = job->cgroup,
		.job = job->label,
		.launcher_pid = { job->ranks > 1, job->ranks > 1 ? job->pid - 2 : 0 },
		.rank = { job->ranks > 1, job->ranks > 1 ? simulated->id.pid - job->pid : 0 },
		.world_size = { job->ranks > 1, job->ranks > 1 ? (int64_t)job->ranks : 0 },
		.state = simulated->claims.suspended ? PROCESS_OFF_RUNLIST
						     : demo_node_state(simulated),
		.state_ms = known_int(MAX(now_ns - simulated->changed_ns, 0) / NS_PER_MS),
		.vram_bytes = known_int(GIB * job->vram_gib * job->gpus),
		.packets_per_s = known_real(0),
		.backlog_packets =
			known_int(demo_node_state(simulated) == PROCESS_IDLE ? 0 : job->backlog),
	};
	while (process->queue_count < demo_node_queue_count(simulated))
		add_queue(draft, process, simulated, now_ns);
	process->evicted_ms = known_int(0);
	if (job->state == PROCESS_IDLE) {
		int64_t periods = now_ns / NOTEBOOK_PERIOD_NS;

		process->evicted_ms.value = periods / 3 * EVICTION_MS;
		if (periods % 2)
			add_queue(draft, process, simulated, now_ns);
	}
	for_each(gpu, draft->gpus + simulated->first_gpu, job->gpus) {
		gpu->processes.value++;
		gpu->vram_used_bytes.value += job->vram_gib * GIB;
		gpu->busy_percent.value += demo_node_is_working(simulated) ? job->load_percent : 0;
	}
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct demo *demo = CONTAINER_OF(source, struct demo_source, source)->demo;

	draft->host = "demo";
	draft->simulated = true;
	draft_set_source(draft, "demo", SOURCE_OK, known_int(0), NULL);
	for (int index = 0; index < DEMO_GPUS; index++)
		add_gpu(draft, index);
	pthread_mutex_lock(&demo->lock);
	for_each(simulated, demo->processes, demo->process_count)
		add_process(draft, simulated, request->now_ns);
	demo_work_fill(demo, draft, request);
	demo_rdma_fill(demo, draft, request->now_ns);
	pthread_mutex_unlock(&demo->lock);
	for_each(gpu, draft->gpus, draft->gpu_count)
		simulate_sensors(gpu, request->now_ns);
	demo_hardware_fill(draft, request);
}

static void close_source(struct source *source)
{
	free(CONTAINER_OF(source, struct demo_source, source));
}

struct source *demo_source_open(struct demo *demo)
{
	struct demo_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct demo_source){ { fill_snapshot, close_source }, demo };
	return &self->source;
}
