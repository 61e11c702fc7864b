// SPDX-License-Identifier: MIT
/*
 * rocr-job is a test job that uses AMD's own runtime, ROCr, where gpu-job imitates it. It submits
 * only barrier packets, so it needs no shaders and no GPU compiler.
 */
#include <err.h>
#include <getopt.h>
#include <hsa/hsa.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "number.h"
#include "progress.h"

#define MAX_QUEUES 64
#define QUEUE_PACKETS 1024

#define LOG(text) fprintf(stderr, "rocr-job[%d]: " text "\n", getpid())
#define HSA(call) check(hsa_##call, "hsa_" #call)

static const char usage[] =
	"usage: rocr-job [OPTION]...\n"
	"Feeds barrier packets to its queues through the ROCr runtime.\n"
	"  --gpu N            GPU index (default 0)\n"
	"  --queues N         compute queues (default 1); the runtime adds one of its own\n"
	"  --interval-ms MS   pause between the packets of a queue (default 10)\n"
	"  --progress FILE    keep the number of completed packets in FILE,\n"
	"                     which appears once all queues exist\n"
	"SIGTERM or SIGINT exits cleanly. Each step is logged on standard error.\n";

static unsigned gpu_index, wanted_queues = 1, interval_ms = 10;
static const char *progress_file;
static volatile sig_atomic_t stopping;

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "queues", required_argument, NULL, 'q' },
		{ "interval-ms", required_argument, NULL, 'i' },
		{ "progress", required_argument, NULL, 'P' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
		switch (option) {
		case 'g':
			gpu_index = parse_number(optarg, 1000);
			break;
		case 'q':
			wanted_queues = parse_number(optarg, MAX_QUEUES);
			break;
		case 'i':
			interval_ms = parse_number(optarg, 1000);
			break;
		case 'P':
			progress_file = optarg;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(0);
		default:
			exit(EXIT_USAGE);
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'", argv[optind]);
}

static void check(hsa_status_t status, const char *call)
{
	const char *text = "unknown error";

	if (status == HSA_STATUS_SUCCESS)
		return;
	hsa_status_string(status, &text);
	errx(1, "%s: %s", call, text);
}

static void stop(int signal_number)
{
	stopping = signal_number;
}

static hsa_status_t pick_gpu(hsa_agent_t agent, void *picked)
{
	static unsigned gpus_seen;
	hsa_device_type_t type;

	HSA(agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type == HSA_DEVICE_TYPE_GPU && gpus_seen++ == gpu_index)
		*(hsa_agent_t *)picked = agent;
	return HSA_STATUS_SUCCESS;
}

/* Skips a full queue, so that a suspended job still sees its signals. */
static void submit_barrier(hsa_queue_t *queue, hsa_signal_t completion)
{
	if (hsa_queue_load_write_index_relaxed(queue) -
		    hsa_queue_load_read_index_scacquire(queue) >=
	    queue->size)
		return;

	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	hsa_barrier_and_packet_t *packet =
		(hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;

	*packet = (hsa_barrier_and_packet_t){
		.header = HSA_PACKET_TYPE_INVALID,
		.completion_signal = completion,
	};
	__atomic_store_n(&packet->header, HSA_PACKET_TYPE_BARRIER_AND, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, index);
}

int main(int argc, char **argv)
{
	hsa_queue_t *queues[MAX_QUEUES];
	hsa_agent_t gpu = { 0 };
	hsa_signal_t countdown;

	parse_options(argc, argv);
	const unsigned queue_count = wanted_queues;

	signal(SIGTERM, stop);
	signal(SIGINT, stop);

	LOG("starting runtime");
	HSA(init());
	HSA(iterate_agents(pick_gpu, &gpu));
	if (!gpu.handle)
		errx(1, "there is no GPU %u", gpu_index);
	HSA(signal_create(INT64_MAX, 0, NULL, &countdown));
	for (unsigned i = 0; i < queue_count; i++)
		HSA(queue_create(gpu, QUEUE_PACKETS, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX,
				 UINT32_MAX, &queues[i]));
	LOG("ready");

	while (!stopping) {
		progress_record(progress_file, INT64_MAX - hsa_signal_load_scacquire(countdown));
		for (unsigned i = 0; i < queue_count; i++)
			submit_barrier(queues[i], countdown);
		usleep(interval_ms * 1000);
	}

	LOG("destroying queues");
	for (unsigned i = 0; i < queue_count; i++)
		HSA(queue_destroy(queues[i]));
	HSA(signal_destroy(countdown));
	LOG("shutting down runtime");
	HSA(shut_down());
	LOG("exiting");
	return 0;
}
