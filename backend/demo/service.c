/* The simulated online service: one request at a time, with a pause between. */
#include <math.h>
#include <stdlib.h>

#include "demo/node.h"
#include "latency/latency.h"
#include "qos/memory.h"

#define SOURCE_NAME "vllm"
#define ALONE_MS 19.0
#define PAUSE_MS 25.0
#define FIRST_TOKEN_SHARE 0.4
#define LATER_TOKENS 6

static double slowdown(const struct demo *demo)
{
	double factor = 1;

	for_each(process, demo->processes, demo->process_count)
		if (demo_node_is_working(process))
			factor += process->job->slowdown;
	return factor;
}

/* Around @typical_ms, with a tail. */
static int64_t draw_ns(struct demo_service *service, double typical_ms)
{
	return (int64_t)(typical_ms * (0.9 - 0.13 * log1p(-erand48(service->random))) * NS_PER_MS);
}

static void report(struct demo_service *service, int64_t end_ns)
{
	double ms = (double)(end_ns - service->started_ns) / NS_PER_MS;
	double first_ms = ms * FIRST_TOKEN_SHARE;

	latency_observe(service->latency, SOURCE_NAME, METRIC_REQUEST, end_ns, ms);
	latency_observe(service->latency, SOURCE_NAME, METRIC_TTFT,
			service->started_ns + (int64_t)(first_ms * NS_PER_MS), first_ms);
	latency_observe(service->latency, SOURCE_NAME, METRIC_TPOT, end_ns,
			(ms - first_ms) / LATER_TOKENS);
}

static void step(void *context)
{
	struct demo *demo = context;
	struct demo_service *service = &demo->service;
	int64_t now_ns = loop_now_ns(demo->loop);
	bool begins = !service->started_ns;

	/* It ends when it was due to, so that a busy host does not show up as latency. */
	if (!begins)
		report(service, service->due_ns);
	service->started_ns = begins ? now_ns : 0;
	service->due_ns = now_ns + draw_ns(service, begins ? ALONE_MS * slowdown(demo) : PAUSE_MS);
	loop_arm(demo->loop, &service->timer, service->due_ns);
}

void demo_service_start(struct demo *demo, struct latency *latency)
{
	demo->service = (struct demo_service){
		.timer = { .handle = step, .context = demo },
		.latency = latency,
		.random = { 1, 2, 3 },
	};
	loop_arm(demo->loop, &demo->service.timer, loop_now_ns(demo->loop));
}
