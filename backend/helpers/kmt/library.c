#include "helpers/kmt/library.h"

#include <err.h>
#include <hsakmt.h>
#include <string.h>

#define PAGE_BYTES 4096
#define RING_WORDS (PAGE_BYTES / 4)
/*
 * The only packet that we use is WRITE_DATA, with which the GPU stores a word in memory. Its header
 * means type 3, opcode 0x37, five words.
 */
#define WRITE_DATA_HEADER 0xc0033700
#define TO_MEMORY_CONFIRMED 0x00100500
/* From gfx9 on a doorbell has 64 bits, which library_submit() assumes. */
#define FIRST_WIDE_DOORBELL_MAJOR 9

/* KMT(OpenKFD()) calls hsaKmtOpenKFD(), and exits if that fails. */
#define KMT(call) exit_on_failure(hsaKmt##call, "hsaKmt" #call)

/* HsaNodeProperties has grown from release to release under one soname, so it gets spare room. */
union padded_node_properties {
	HsaNodeProperties node;
	char padding[PAGE_BYTES];
};

static uint32_t open_node; /* the library's number for the GPU */
static HsaQueueResource compute_queue, sdma_queue;
static uint32_t *ring;
static volatile uint32_t *result; /* the word that the packets write */
static uint64_t write_position;	  /* in words; it never wraps */

static void exit_on_failure(HSAKMT_STATUS status, const char *call)
{
	if (status != HSAKMT_STATUS_SUCCESS)
		errx(1, "%s gave status %d", call, (int)status);
}

enum kmt_library library_kind(void)
{
#ifdef KMT_HAS_VERSION_6
	/* Version 6 added this function. Using it makes the loader refuse an older library. */
	__typeof__(hsaKmtDebugTrapIoctl) *volatile marker = hsaKmtDebugTrapIoctl;

	return marker ? KMT_CURRENT : KMT_OLD;
#else
	return KMT_OLD;
#endif
}

static uint32_t open_library(void)
{
	HsaSystemProperties system;

	KMT(OpenKFD());
	KMT(AcquireSystemProperties(&system));
	return system.NumNodes;
}

/* Returns false if that node of the topology is a CPU. */
static bool query_gpu(uint32_t number, struct kmt_gpu *gpu)
{
	union padded_node_properties properties = { .padding = { 0 } };
	const HsaNodeProperties *node = &properties.node;

	KMT(GetNodeProperties(number, &properties.node));
	*gpu = (struct kmt_gpu){
		.render_minor = (uint32_t)node->DrmRenderMinor,
		.device_id = node->DeviceId,
		.cus = node->NumSIMDPerCU ? node->NumFComputeCores / node->NumSIMDPerCU : 0,
		.waves_per_cu = node->MaxWavesPerSIMD * node->NumSIMDPerCU,
		.gfx_major = node->EngineId.ui32.Major,
		.gfx_minor = node->EngineId.ui32.Minor,
		.gfx_step = node->EngineId.ui32.Stepping,
	};
	return node->NumFComputeCores > 0;
}

void library_list_gpus(struct kmt_info *info)
{
	uint32_t nodes = open_library();

	for (uint32_t node = 0; node < nodes && info->gpu_count < LIMIT_GPUS; node++)
		info->gpu_count += query_gpu(node, &info->gpus[info->gpu_count]);
	info->is_listed = true;
}

/* The library numbers only the nodes that it can use, so its numbers are not the kernel's. */
static uint32_t find_node(uint32_t render_minor, struct kmt_gpu *gpu)
{
	uint32_t nodes = open_library();

	for (uint32_t node = 0; node < nodes; node++)
		if (query_gpu(node, gpu) && gpu->render_minor == render_minor &&
		    gpu->gfx_major >= FIRST_WIDE_DOORBELL_MAJOR)
			return node;
	errx(1, "libhsakmt lists no GPU of gfx9 or later on /dev/dri/renderD%u", render_minor);
}

struct kmt_gpu library_open_gpu(uint32_t render_minor)
{
	static uint64_t loader_state[8]; /* only a debugger of code would read it */
	struct kmt_gpu gpu;

	if (library_kind() != KMT_CURRENT)
		errx(1, "creating a queue takes libhsakmt 6 or later");
	open_node = find_node(render_minor, &gpu);
	/* ROCm's runtime makes this call too. Without it no queue can be suspended. */
	KMT(RuntimeEnable(loader_state, false));
	return gpu;
}

void *library_allocate(size_t bytes)
{
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1, .Uncached = 1 } };
	size_t size = (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
	void *memory;

	KMT(AllocMemory(0, size, flags, &memory));
	KMT(MapMemoryToGPU(memory, size, NULL));
	return memset(memory, 0, size);
}

static HSAKMT_STATUS create_queue(HSA_QUEUE_TYPE type, void *page, HsaQueueResource *queue)
{
	return hsaKmtCreateQueue(open_node, type, 100, HSA_QUEUE_PRIORITY_NORMAL, page, PAGE_BYTES,
				 NULL, queue);
}

bool library_start(uint32_t render_minor, bool wants_sdma_queue)
{
	library_open_gpu(render_minor);
	ring = library_allocate(PAGE_BYTES);
	result = library_allocate(PAGE_BYTES);
	if (wants_sdma_queue &&
	    create_queue(HSA_QUEUE_SDMA, library_allocate(PAGE_BYTES), &sdma_queue))
		sdma_queue.QueueId = 0;
	exit_on_failure(create_queue(HSA_QUEUE_COMPUTE, ring, &compute_queue), "hsaKmtCreateQueue");
	return sdma_queue.QueueId != 0;
}

void library_submit(uint32_t number)
{
	uint64_t address = (uintptr_t)result;
	const uint32_t packet[] = { WRITE_DATA_HEADER, TO_MEMORY_CONFIRMED, (uint32_t)address,
				    (uint32_t)(address >> 32), number };

	for (size_t i = 0; i < sizeof(packet) / sizeof(*packet); i++)
		ring[write_position++ % RING_WORDS] = packet[i];
	__atomic_store_n(compute_queue.Queue_write_ptr_aql, write_position, __ATOMIC_SEQ_CST);
	__atomic_store_n(compute_queue.Queue_DoorBell_aql, write_position, __ATOMIC_RELEASE);
}

uint32_t library_completed(void)
{
	return *result;
}

void library_start_aql(void *page, void *read_index, void *write_index, uint64_t packets)
{
	compute_queue.Queue_read_ptr_aql = read_index;
	compute_queue.Queue_write_ptr_aql = write_index;
	exit_on_failure(create_queue(HSA_QUEUE_COMPUTE_AQL, page, &compute_queue),
			"hsaKmtCreateQueue");
	__atomic_store_n(compute_queue.Queue_write_ptr_aql, packets, __ATOMIC_SEQ_CST);
	/* An AQL queue's doorbell takes the number of the last packet, not of the next. */
	__atomic_store_n(compute_queue.Queue_DoorBell_aql, packets - 1, __ATOMIC_RELEASE);
}

void library_stop(void)
{
	KMT(DestroyQueue(compute_queue.QueueId));
	if (sdma_queue.QueueId)
		KMT(DestroyQueue(sdma_queue.QueueId));
	KMT(RuntimeDisable());
	KMT(CloseKFD());
}
