// SPDX-License-Identifier: MIT
#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"
#include "queue.h"

#define NO_LIMIT 1000000

static const char usage[] =
	"usage: gpu-job [OPTION]...\n"
	"Stands in for a ROCm application. By default it keeps its queues full.\n"
	"  --gpus LIST           GPU indices, such as 0,1 (default 0)\n"
	"  --queues N            compute queues per GPU (default 1)\n"
	"  --sdma N              SDMA queues per GPU (default 0)\n"
	"  --xgmi N              XGMI SDMA queues per GPU (default 0)\n"
	"  --sdma-engines LIST   one more SDMA queue per GPU on each engine, such as 0,7,7\n"
	"  --sdma-first          create SDMA queues before compute queues, not after\n"
	"  --later-engine N      the engine of the SDMA queues that SIGRTMIN+5 adds (default 0)\n"
	"  --first-gpu-only      acquire only GPU 0, where ROCr acquires every GPU\n"
	"  --open-other-gpus     like --first-gpu-only, but open the others' render nodes\n"
	"  --secondary-context   put the queues and VRAM in a secondary KFD context (Linux 7)\n"
	"  --primary-queues N    more compute queues per GPU, in the primary context (default 0)\n"
	"  --vram MIB            VRAM to hold per GPU (default 0)\n"
	"  --packet-ms MS        run time of a packet on an idle GPU (default 10)\n"
	"  --depth N             packets kept outstanding per queue (default 64; 0 idles)\n"
	"  --online              send one packet at a time; print each latency in ms\n"
	"  --think-ms MS         online: pause between requests (default 10)\n"
	"  --requests N          online: exit after N requests\n"
	"  --gate PATH           online: report each request to the gate at PATH\n"
	"  --churn               create and destroy one more queue, for most of each second\n"
	"  --seconds N           exit after N seconds\n"
	"  --progress FILE       keep the number of completed compute packets in FILE,\n"
	"                        which appears once all queues exist\n"
	"  --name NAME           process name (comm)\n"
	"  --threads N           idle threads besides the main and the submitting one\n"
	"  --runtime-delay MS    pause between opening /dev/kfd and RUNTIME_ENABLE\n"
	"  --no-runtime-enable   never call RUNTIME_ENABLE, like an old runtime\n"
	"  --no-clean-up         exit without destroying queues or disabling the runtime\n"
	"  --leave-queues        disable the runtime at exit, but destroy no queue\n"
	"  --signal-thread       take signals on another thread than the main one\n"
	"SIGUSR1 adds a compute queue, SIGUSR2 destroys the newest queue, and SIGTERM\n"
	"or SIGINT exits cleanly. Each step is logged on standard error.\n"
	"SIGRTMIN prints a dot. The next four signals make the main thread fork and\n"
	"print a dot, exec sleep, exit alone, and fault.\n"
	"SIGRTMIN+5 adds an SDMA queue. SIGRTMIN+6 opens a secondary context, unless there\n"
	"is one, and creates in it the queues and VRAM that the options ask for.\n";

static uint64_t gpu_mask(char *list)
{
	uint64_t mask = 0;

	while (list)
		mask |= 1ull << parse_number(strsep(&list, ","), MAX_GPUS - 1);
	return mask;
}

static void add_engines(struct options *options, char *list)
{
	while (list) {
		if (options->engine_count == MAX_LISTED_ENGINES)
			errx(EXIT_USAGE, "too many SDMA engines");
		options->engines[options->engine_count++] =
			parse_number(strsep(&list, ","), NO_LIMIT);
	}
}

static const struct option long_options[] = {
	{ "gpus", required_argument, NULL, 'g' },
	{ "queues", required_argument, NULL, 'q' },
	{ "sdma", required_argument, NULL, 's' },
	{ "xgmi", required_argument, NULL, 'x' },
	{ "sdma-engines", required_argument, NULL, 'e' },
	{ "sdma-first", no_argument, NULL, 'f' },
	{ "later-engine", required_argument, NULL, 'E' },
	{ "first-gpu-only", no_argument, NULL, 'F' },
	{ "open-other-gpus", no_argument, NULL, 'O' },
	{ "secondary-context", no_argument, NULL, '2' },
	{ "primary-queues", required_argument, NULL, '1' },
	{ "vram", required_argument, NULL, 'v' },
	{ "packet-ms", required_argument, NULL, 'p' },
	{ "depth", required_argument, NULL, 'd' },
	{ "online", no_argument, NULL, 'o' },
	{ "churn", no_argument, NULL, 'c' },
	{ "think-ms", required_argument, NULL, 'k' },
	{ "requests", required_argument, NULL, 'r' },
	{ "gate", required_argument, NULL, 'G' },
	{ "seconds", required_argument, NULL, 'S' },
	{ "progress", required_argument, NULL, 'P' },
	{ "name", required_argument, NULL, 'n' },
	{ "threads", required_argument, NULL, 't' },
	{ "runtime-delay", required_argument, NULL, 'D' },
	{ "no-runtime-enable", no_argument, NULL, 'R' },
	{ "no-clean-up", no_argument, NULL, 'C' },
	{ "leave-queues", no_argument, NULL, 'L' },
	{ "signal-thread", no_argument, NULL, 'T' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* Applies an option that says which GPUs, queues and memory to use. Returns false for others. */
static bool apply_resource_option(struct options *options, int option)
{
	switch (option) {
	case 'g':
		options->gpu_mask = gpu_mask(optarg);
		break;
	case 'q':
		options->compute_queues = parse_number(optarg, NO_LIMIT);
		break;
	case 's':
		options->sdma_queues = parse_number(optarg, NO_LIMIT);
		break;
	case 'x':
		options->xgmi_queues = parse_number(optarg, NO_LIMIT);
		break;
	case 'e':
		add_engines(options, optarg);
		break;
	case 'f':
		options->sdma_first = true;
		break;
	case 'E':
		options->later_engine = parse_number(optarg, NO_LIMIT);
		break;
	case 'F':
		options->first_gpu_only = true;
		break;
	case 'O':
		options->first_gpu_only = options->opens_other_gpus = true;
		break;
	case '2':
		options->secondary_context = true;
		break;
	case '1':
		options->primary_queues = parse_number(optarg, NO_LIMIT);
		break;
	case 'v':
		options->vram_mib = parse_number(optarg, NO_LIMIT);
		break;
	default:
		return false;
	}
	return true;
}

static void apply_other_option(struct options *options, int option)
{
	switch (option) {
	case 'p':
		options->packet_ms = parse_number(optarg, NO_LIMIT);
		break;
	case 'd':
		options->depth = parse_number(optarg, QUEUE_PACKETS - 1);
		break;
	case 'o':
		options->online = true;
		break;
	case 'c':
		options->churn = true;
		break;
	case 'k':
		options->think_ms = parse_number(optarg, NO_LIMIT);
		break;
	case 'r':
		options->requests = parse_number(optarg, NO_LIMIT);
		break;
	case 'G':
		options->gate = optarg;
		break;
	case 'S':
		options->seconds = parse_number(optarg, NO_LIMIT);
		break;
	case 'P':
		options->progress_file = optarg;
		break;
	case 'n':
		options->name = optarg;
		break;
	case 't':
		options->idle_threads = parse_number(optarg, NO_LIMIT);
		break;
	case 'D':
		options->runtime_delay_ms = parse_number(optarg, NO_LIMIT);
		break;
	case 'R':
		options->runtime_enable = false;
		break;
	case 'C':
		options->clean_up = false;
		break;
	case 'L':
		options->leaves_queues = true;
		break;
	case 'T':
		options->signal_thread = true;
		break;
	case 'h':
		fputs(usage, stdout);
		exit(0);
	default:
		exit(EXIT_USAGE);
	}
}

struct options parse_options(int argc, char **argv)
{
	struct options options = {
		.gpu_mask = 1,
		.compute_queues = 1,
		.packet_ms = 10,
		.think_ms = 10,
		.depth = 64,
		.runtime_enable = true,
		.clean_up = true,
	};

	for (int option; (option = getopt_long(argc, argv, "h", long_options, NULL)) != -1;)
		if (!apply_resource_option(&options, option))
			apply_other_option(&options, option);
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'", argv[optind]);
	if (options.first_gpu_only && options.gpu_mask != 1)
		errx(EXIT_USAGE, "with --first-gpu-only, --gpus can only be 0");
	return options;
}
