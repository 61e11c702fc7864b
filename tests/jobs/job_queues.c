#include "job_queues.h"

#include <err.h>
#include <errno.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define PACKET_MS 10
#define DEPTH 64
#define COMPLETION_POLL_US 10000

static struct context context;
static struct gpu gpus[MAX_GPUS];
static struct options options = { .packet_ms = PACKET_MS, .depth = DEPTH };
/* Only checkpoints use this queue, so older packets cannot pass for theirs. */
static struct queue checkpoint_queue;

/*
 * After an exec, KFD lists the old program for as long as anyone's call on it lasts, and warns if
 * the new one opens /dev/kfd in that time. A real runtime takes far longer than that to load.
 */
static void wait_until_unlisted(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/kfd/kfd/proc/%d", getpid());
	while (access(path, F_OK) == 0)
		usleep(COMPLETION_POLL_US);
}

void job_queues_start(unsigned gpu_index, const char *progress_path)
{
	struct queue busy_queue;
	pthread_t thread;

	wait_until_unlisted();
	context = kfd_open();
	if (gpu_index >= kfd_acquire_gpus(context, gpus, MAX_GPUS))
		errx(EXIT_FAILURE, "there is no GPU %u", gpu_index);
	kfd_set_runtime_enabled(context, true);
	queue_create(&busy_queue, &gpus[gpu_index], KFD_IOC_QUEUE_TYPE_COMPUTE_AQL, 0);
	queue_create(&checkpoint_queue, &gpus[gpu_index], KFD_IOC_QUEUE_TYPE_COMPUTE_AQL, 0);
	workload_add(&busy_queue);
	options.progress_file = strdup(progress_path);
	errno = pthread_create(&thread, NULL, workload_run, &options);
	if (errno)
		err(EXIT_FAILURE, "starting a thread");
}

void job_queues_run_packet(void)
{
	queue_submit(&checkpoint_queue, 1, 1);
	while (queue_completed(&checkpoint_queue) < checkpoint_queue.submitted)
		sleep_us(COMPLETION_POLL_US);
}

void job_queues_stop(void)
{
	for (struct queue queue; workload_remove(&queue);)
		queue_destroy(&queue);
	queue_destroy(&checkpoint_queue);
	kfd_set_runtime_enabled(context, false);
}
