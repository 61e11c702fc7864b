/*
 * The demo's online service. It serves one streamed request at a time, with a pause between, on a
 * timer of the control thread, and reports each step as a client of the gate would. A request takes
 * longer the more offline work is running.
 */
#include <math.h>
#include <stdlib.h>

#include "control/services/services.h"
#include "monitor/demo/node.h"
#include "qos/memory.h"

#define SOURCE_NAME "vllm"
/* A request takes about this long when no offline work runs. */
#define ALONE_MS 19.0
#define PAUSE_MS 25.0
#define FIRST_TOKEN_SHARE 0.4
#define LATER_TOKENS 6

static double current_slowdown(const struct demo *demo)
{
	double factor = 1;

	for_each(process, demo->processes, demo->process_count)
		if (demo_node_is_working(process))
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
static void schedule_work(struct demo *demo, double share)
{
	struct demo_service *service = &demo->service;

	service->slowdown = current_slowdown(demo);
	service->due_ns += (int64_t)(service->alone_ns * share * service->slowdown);
}

static void run_next_step(void *context)
{
	struct demo *demo = context;
	struct demo_service *service = &demo->service;

	if (!service->tokens_left) {
		service->due_ns = loop_now_ns(demo->loop);
		service->alone_ns = random_duration_ns(service, ALONE_MS);
		report_step(service, REQUEST_BEGIN);
		service->tokens_left = 1 + LATER_TOKENS;
		schedule_work(demo, FIRST_TOKEN_SHARE);
	} else if (--service->tokens_left) {
		report_step(service,
			    service->tokens_left == LATER_TOKENS ? REQUEST_FIRST : REQUEST_TOKEN);
		schedule_work(demo, (1 - FIRST_TOKEN_SHARE) / LATER_TOKENS);
	} else {
		report_step(service, REQUEST_TOKEN);
		report_step(service, REQUEST_END);
		service->due_ns =
			loop_now_ns(demo->loop) + (int64_t)random_duration_ns(service, PAUSE_MS);
	}
	loop_arm(demo->loop, &service->timer, service->due_ns);
}

void demo_service_change_speed(struct demo *demo, int64_t now_ns)
{
	struct demo_service *service = &demo->service;

	if (!service->tokens_left || service->due_ns <= now_ns)
		return;
	double left_alone_ns = (double)(service->due_ns - now_ns) / service->slowdown;

	service->slowdown = current_slowdown(demo);
	service->due_ns = now_ns + (int64_t)(left_alone_ns * service->slowdown);
	loop_arm(demo->loop, &service->timer, service->due_ns);
}

void demo_service_start(struct demo *demo, struct governor *governor, struct latency *latency,
			struct services *services)
{
	struct demo_service *service = &demo->service;

	*service = (struct demo_service){
		.timer = { .handle = run_next_step, .context = demo },
		.requests = requests_new(demo->loop, demo->settings->gate_socket ? NULL : governor,
					 latency, SOURCE_NAME),
		.random = { 1, 2, 3 },
	};
	services_add_simulated_source(services, SOURCE_NAME, demo->processes[0].id);
	requests_add_owner(service->requests, &service->reporter, demo->processes[0].id.pid);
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
