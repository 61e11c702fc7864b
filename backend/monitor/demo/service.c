/*
 * The simulated online service: one streamed request at a time, with a pause between.
 *
 * demo.h declares the functions that start and stop it, which monitor/wiring.c calls on the main
 * thread. The requests run on the control thread, where holders.c also calls
 * demo_service_change_speed(), which node.h declares.
 */
#include <math.h>
#include <stdlib.h>

#include "monitor/demo/node.h"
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
static double draw_ns(struct demo_service *service, double typical_ms)
{
	return typical_ms * (0.9 - 0.13 * log1p(-erand48(service->random))) * NS_PER_MS;
}

/* A step happens when it was due to, so that a busy host does not show up as latency. */
static void report(struct demo_service *service, enum request_step step)
{
	struct gate_line line = { .step = step, .id = "1", .id_length = 1 };

	requests_step(service->requests, &service->reporter, &line, service->due_ns);
}

static void work(struct demo *demo, double share)
{
	struct demo_service *service = &demo->service;

	service->slowdown = slowdown(demo);
	service->due_ns += (int64_t)(service->alone_ns * share * service->slowdown);
}

static void step(void *context)
{
	struct demo *demo = context;
	struct demo_service *service = &demo->service;

	if (!service->tokens_left) {
		service->due_ns = loop_now_ns(demo->loop);
		service->alone_ns = draw_ns(service, ALONE_MS);
		report(service, REQUEST_BEGIN);
		service->tokens_left = 1 + LATER_TOKENS;
		work(demo, FIRST_TOKEN_SHARE);
	} else if (--service->tokens_left) {
		report(service,
		       service->tokens_left == LATER_TOKENS ? REQUEST_FIRST : REQUEST_TOKEN);
		work(demo, (1 - FIRST_TOKEN_SHARE) / LATER_TOKENS);
	} else {
		report(service, REQUEST_TOKEN);
		report(service, REQUEST_END);
		service->due_ns = loop_now_ns(demo->loop) + (int64_t)draw_ns(service, PAUSE_MS);
	}
	loop_arm(demo->loop, &service->timer, service->due_ns);
}

void demo_service_change_speed(struct demo *demo, int64_t now_ns)
{
	struct demo_service *service = &demo->service;

	if (!service->tokens_left || service->due_ns <= now_ns)
		return;
	double left_alone_ns = (double)(service->due_ns - now_ns) / service->slowdown;

	service->slowdown = slowdown(demo);
	service->due_ns = now_ns + (int64_t)(left_alone_ns * service->slowdown);
	loop_arm(demo->loop, &service->timer, service->due_ns);
}

void demo_service_start(struct demo *demo, struct governor *governor, struct latency *latency)
{
	struct demo_service *service = &demo->service;

	*service = (struct demo_service){
		.timer = { .handle = step, .context = demo },
		.requests = requests_new(demo->loop, demo->settings->gate_socket ? NULL : governor,
					 latency, SOURCE_NAME),
		.random = { 1, 2, 3 },
	};
	requests_add_owner(service->requests, &service->reporter);
	loop_arm(demo->loop, &service->timer, loop_now_ns(demo->loop));
}

void demo_service_stop(struct demo *demo)
{
	struct demo_service *service = &demo->service;

	if (!service->requests)
		return;
	requests_remove_owner(service->requests, &service->reporter);
	requests_free(service->requests);
	loop_arm(demo->loop, &service->timer, TIME_NEVER);
	*service = (struct demo_service){ 0 };
}
