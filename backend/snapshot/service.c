/* The lookups in a snapshot's services, which qos/service.h and qos/snapshot.h declare. */
#include "qos/memory.h"
#include "qos/snapshot.h"
#include "qos/text.h"

bool service_has_process(const struct service *service, int pid)
{
	for_each(member, service->pids, service->pid_count)
		if (*member == pid)
			return true;
	return false;
}

bool service_has_source(const struct service *service, const char *source)
{
	for_each(name, service->sources, service->source_count)
		if (text_equal(*name, source))
			return true;
	return false;
}

struct gpu_set service_gpus(const struct service *service)
{
	struct gpu_set gpus = { 0 };

	for_each(index, service->gpus, service->gpu_count)
		gpu_set_add(&gpus, (size_t)*index);
	return gpus;
}

struct gpu_set snapshot_process_gpus(const struct snapshot *snapshot, const struct process *process)
{
	struct gpu_set gpus = { 0 };

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (gpu)
			gpu_set_add(&gpus, (size_t)(gpu - snapshot->gpus));
	}
	return gpus;
}

const struct service *snapshot_service(const struct snapshot *snapshot, const char *name)
{
	for_each(service, snapshot->services, snapshot->service_count)
		if (text_equal(service->name, name))
			return service;
	return NULL;
}

/* Returns the measured percentile divided by its limit, or -1 if it has not been measured. */
static double share_of_limit(const struct slo_status *status)
{
	if (!status->value_ms.known || !(status->limit_ms.value > 0))
		return -1;
	return status->value_ms.value / status->limit_ms.value;
}

static bool is_missed(const struct slo_status *status)
{
	return status->met.known && !status->met.value;
}

bool slo_status_is_worse(const struct slo_status *one, const struct slo_status *other)
{
	if (is_missed(one) != is_missed(other))
		return is_missed(one);
	return share_of_limit(one) > share_of_limit(other);
}
