/*
 * The demo's online services. Each serves one request at a time, with a pause between, on a timer
 * of the control thread, and reports each step as a client of the gate would. A request takes
 * longer the more offline work is running on its service's GPUs.
 */
#include <math.h>
#include <stdlib.h>

#include "control/services/services.h"
#include "monitor/demo/node.h"
#include "qos/memory.h"

#define FIRST_TOKEN_SHARE 0.4

struct demo_workload {
	pid_t pid;
	const char *source;
	double alone_ms; /* a request takes about this long when no offline work runs */
	double pause_ms;
	int later_tokens; /* 0 for a reply that is not streamed */
};

static const struct demo_workload workloads[DEMO_SERVICES] = {
	{ DEMO_CHAT_PID, "vllm", 19, 25, 6 },
	{ DEMO_RERANK_PID, "rerank", 11, 170, 0 },
};

static bool share_a_gpu(const struct demo_process *one, const struct demo_process *other)
{
	return one->first_gpu < other->first_gpu + other->job->gpus &&
	       other->first_gpu < one->first_gpu + one->job->gpus;
}

static double current_slowdown(const struct demo_service *service)
{
	double factor = 1;

	for_each(process, service->demo->processes, service->demo->process_count)
		if (demo_node_is_working(process) && share_a_gpu(process, service->process))
			factor += process->job->slowdown;
	return factor;
}

/* Returns a duration near @typical_ms, from a distribution with an exponential tail. */
static double random_duration_ns(struct demo_service *service, double typical_ms)
{
	return typical_ms * (0.9 - 0.13 * log1p(-erand48(service->random))) * NS_PER_MS;
}

/* A step is reported with the time at which it was due, so that a busy host adds no latency. */
static void report_step(struct demo_service *service, enum request_step step)
{
	struct gate_line line = { .step = step, .id = "1", .id_length = 1 };

	requests_step(service->requests, &service->reporter, &line, service->due_ns);
}

/* Sets the time of the next step, which comes after @share of the request's work. */
static void schedule_work(struct demo_service *service, double share)
{
	service->slowdown = current_slowdown(service);
	service->due_ns += (int64_t)(service->alone_ns * share * service->slowdown);
}

static void run_next_step(void *context)
{
	struct demo_service *service = context;
	const struct demo_workload *workload = service->workload;
	struct loop *loop = service->demo->loop;
	int later_tokens = workload->later_tokens;

	if (!service->tokens_left) {
		service->due_ns = loop_now_ns(loop);
		service->alone_ns = random_duration_ns(service, workload->alone_ms);
		report_step(service, REQUEST_BEGIN);
		service->tokens_left = 1 + later_tokens;
		schedule_work(service, later_tokens ? FIRST_TOKEN_SHARE : 1);
	} else if (--service->tokens_left) {
		report_step(service,
			    service->tokens_left == later_tokens ? REQUEST_FIRST : REQUEST_TOKEN);
		schedule_work(service, (1 - FIRST_TOKEN_SHARE) / later_tokens);
	} else {
		if (later_tokens)
			report_step(service, REQUEST_TOKEN);
		report_step(service, REQUEST_END);
		service->due_ns = loop_now_ns(loop) +
				  (int64_t)random_duration_ns(service, workload->pause_ms);
	}
	loop_arm(loop, &service->timer, service->due_ns);
}

void demo_service_change_speed(struct demo *demo, int64_t now_ns)
{
	for_each(service, demo->services, demo->service_count) {
		if (!service->tokens_left || service->due_ns <= now_ns)
			continue;
		double left_alone_ns = (double)(service->due_ns - now_ns) / service->slowdown;

		service->slowdown = current_slowdown(service);
		service->due_ns = now_ns + (int64_t)(left_alone_ns * service->slowdown);
		loop_arm(demo->loop, &service->timer, service->due_ns);
	}
}

static const struct demo_workload *find_workload(const struct demo_process *process)
{
	for_each(workload, workloads, ARRAY_SIZE(workloads))
		if (workload->pid == process->id.pid)
			return workload;
	return NULL;
}

void demo_service_start(struct demo *demo, struct governor *governor, struct latency *latency,
			struct services *services)
{
	for_each(process, demo->processes, demo->process_count) {
		const struct demo_workload *workload = find_workload(process);

		if (!workload)
			continue;
		struct demo_service *service = &demo->services[demo->service_count++];

		*service = (struct demo_service){
			.demo = demo,
			.workload = workload,
			.process = process,
			.timer = { .handle = run_next_step, .context = service },
			.requests = requests_new(demo->loop,
						 demo->settings->gate_socket ? NULL : governor,
						 latency, workload->source),
			.random = { 1, 2, 3 },
		};
		services_add_simulated_source(services, workload->source, process->id);
		requests_add_owner(service->requests, &service->reporter, process->id.pid);
		loop_arm(demo->loop, &service->timer, loop_now_ns(demo->loop));
	}
}

void demo_service_stop(struct demo *demo)
{
	for_each(service, demo->services, demo->service_count) {
		requests_remove_owner(service->requests, &service->reporter);
		requests_free(service->requests);
		loop_arm(demo->loop, &service->timer, TIME_NEVER);
	}
	demo->service_count = 0;
}
