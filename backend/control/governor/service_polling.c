#include "control/governor/service_polling.h"

#include <string.h>

#include "base/priority.h"
#include "control/governor/job_list.h"

static struct gpu_set find_job_gpus(const struct governed_service *service)
{
	struct gpu_set gpus = { 0 };

	for_each_job(job, service->governor)
		if (offline_job_should_be_governed(job) &&
		    governed_service_uses(service, &job->gpus))
			gpu_set_add_all(&gpus, job->gpus);
	return gpus;
}

bool service_polling_has_jobs(const struct governed_service *service)
{
	struct gpu_set gpus = find_job_gpus(service);

	return service->governor->is_on && !gpu_set_is_empty(&gpus);
}

/* The service's work on a GPU without offline jobs is no reason to suspend those on another. */
static bool is_wanted(void *context, const struct process *process, const struct queue *queue)
{
	const struct governed_service *service = context;
	const struct snapshot *snapshot = service->governor->services_snapshot;

	if (!service_has_process(service->listed, process->id.pid))
		return false;
	const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

	return gpu && gpu_set_has(&service->polled_gpus, (size_t)(gpu - snapshot->gpus));
}

static void feed_queues(void *context)
{
	struct governed_service *service = context;
	enum queues_state state = service_queues_state(&service->queues);
	int64_t now_ns = governor_now_ns(service->governor);

	if (state != service->policy.activity.state)
		governor_feed(service, &(struct policy_event){ POLICY_QUEUES, .queues = state },
			      now_ns);
	pid_t stuck_pid = service_queues_stuck_pid(&service->queues);

	if (stuck_pid) {
		service->stuck_pid = stuck_pid;
		service->stuck_seen_ns = now_ns;
	}
}

/* Requests now wait for the control thread, which therefore runs ahead of the jobs' threads. */
static void handle_watcher_news(void *context)
{
	struct governed_service *service = context;

	feed_queues(service);
	if (!service->governor->has_raised_priority)
		priority_raise_thread();
	service->governor->has_raised_priority = true;
}

void service_polling_init(struct governed_service *service)
{
	const struct source_context *context = control_context(service->governor->control);

	service->queues = (struct service_queues){
		.loop = service->governor->loop,
		.root_fd = context->is_live ? context->root_fd : -1,
		.is_wanted = is_wanted,
		.changed = handle_watcher_news,
		.context = service,
	};
}

static void update_queues(struct governed_service *service)
{
	struct gpu_set gpus = { 0 };

	if (service->governor->is_on && service->listed->pid_count &&
	    policy_wants_queues(&service->policy))
		gpus = find_job_gpus(service);
	bool has_changed = service->has_new_snapshot ||
			   memcmp(&gpus, &service->polled_gpus, sizeof(gpus)) != 0;

	service->polled_gpus = gpus;
	service->has_new_snapshot = false;
	if (gpu_set_is_empty(&gpus))
		service_queues_stop(&service->queues);
	else if (has_changed)
		service_queues_follow(&service->queues, service->governor->services_snapshot);
	feed_queues(service);
}

/* The scrapers' threads can test a bit without a lock. Two names that share one cost only time. */
static uint64_t find_source_bit(const char *source)
{
	unsigned hash = 0;

	for (; *source; source++)
		hash = hash * 31 + (unsigned char)*source;
	return UINT64_C(1) << hash % 61;
}

void service_polling_update(struct governor *governor)
{
	uint64_t sources = 0;

	for_each_service(service, governor) {
		update_queues(service);
		bool has_jobs = service_polling_has_jobs(service);

		/* A signal that is not polled is not missing. */
		if (!has_jobs)
			service->signal_seen_ns = governor_now_ns(governor);
		if (!has_jobs || !policy_wants_scrapes(&service->policy))
			continue;
		for_each(source, service->listed->sources, service->listed->source_count)
			sources |= find_source_bit(*source);
	}
	governor->polled_sources = sources;
}

int64_t governor_scrape_interval_ns(const struct governor *governor, const char *source)
{
	return governor->polled_sources & find_source_bit(source) ? GAUGE_INTERVAL_NS : TIME_NEVER;
}
