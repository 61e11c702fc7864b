#include "helpers/kmt/index_probe.h"

#include <err.h>
#include <poll.h>
#include <stddef.h>

#include "helpers/kmt/aql_abi.h"
#include "helpers/kmt/library.h"
#include "qos/clock.h"

#define PAGE_BYTES 4096
#define SLOTS (PAGE_BYTES / sizeof(struct aql_dispatch))
/* At 2 GHz a kernel takes 33 ms, and all of them together take about half a second. */
#define SLEEPS 8192
#define KERNELS 16
#define SAMPLE_INTERVAL_MS 1
#define TIMEOUT_NS (20 * NS_PER_S)

struct probe_memory {
	struct aql_signal remaining;
	struct aql_kernel kernel;
	_Alignas(256) uint32_t code[SLEEPS + 1];
	/* The GPU fetches instructions ahead, so mapped memory must follow the last one. */
	char padding[PAGE_BYTES];
};

static struct probe_memory *make_kernel(const struct kmt_gpu *gpu)
{
	struct probe_memory *memory = library_allocate(sizeof(*memory));

	/* Later chips have no 64-lane waves, which a zeroed descriptor asks for. */
	if (gpu->gfx_major > 12 || (gpu->gfx_major == 12 && gpu->gfx_minor))
		errx(1, "the test has no kernel for a GPU later than gfx12.0");
	for (size_t i = 0; i < SLEEPS; i++)
		memory->code[i] = gpu->gfx_major < 11 ? GFX9_SLEEP : GFX11_SLEEP;
	memory->code[SLEEPS] = gpu->gfx_major < 11 ? GFX9_END : GFX11_END;
	memory->kernel.code_offset = (char *)memory->code - (char *)&memory->kernel;
	memory->remaining = (struct aql_signal){ .kind = AQL_SIGNAL_USER, .value = KERNELS };
	return memory;
}

/* The ring is filled before the queue exists, and the GPU takes nothing until the doorbell rings.
 */
static struct aql_dispatch *make_ring(const struct probe_memory *memory)
{
	struct aql_dispatch *ring = library_allocate(PAGE_BYTES);

	for (size_t i = 0; i < SLOTS; i++)
		ring[i] = (struct aql_dispatch){
			.header = i < KERNELS ? AQL_ORDERED_DISPATCH : AQL_TYPE_INVALID,
			.dimensions = 1,
			.workgroup = { 1, 1, 1 },
			.grid = { 1, 1, 1 },
			.kernel = (uintptr_t)&memory->kernel,
			.completion_signal = (uintptr_t)&memory->remaining,
		};
	return ring;
}

static struct aql_control *make_control(const struct kmt_gpu *gpu, const struct aql_dispatch *ring)
{
	struct aql_control *control = library_allocate(PAGE_BYTES);

	*control = (struct aql_control){
		.features = AQL_QUEUE_TAKES_DISPATCHES,
		.ring = (uintptr_t)ring,
		.slots = SLOTS,
		.last_cu = gpu->cus - 1,
		.last_wave = gpu->waves_per_cu - 1,
		.read_index_offset = offsetof(struct aql_control, read_index),
		.properties = AQL_QUEUE_HAS_WIDE_POINTERS,
	};
	return control;
}

static uint64_t count_ended(const struct probe_memory *memory)
{
	return (uint64_t)(KERNELS - __atomic_load_n(&memory->remaining.value, __ATOMIC_ACQUIRE));
}

static void sample_read_index(struct kmt_index_samples *samples, const struct probe_memory *memory,
			      const struct aql_control *control, const struct aql_dispatch *ring)
{
	uint64_t ended = count_ended(memory);

	/* Until one kernel has ended, nothing shows that the GPU has begun. */
	if (!ended || ended >= KERNELS)
		return;
	uint64_t index = __atomic_load_n(&control->read_index, __ATOMIC_ACQUIRE);
	uint16_t header = __atomic_load_n(&ring[ended - 1].header, __ATOMIC_ACQUIRE);

	if (count_ended(memory) != ended)
		return;
	if (index == ended)
		samples->exact++;
	else if (index > ended)
		samples->early++;
	else if ((header & AQL_TYPE_MASK) == AQL_TYPE_INVALID)
		samples->late++;
	else
		samples->late_and_unmarked++;
}

struct kmt_index_samples index_probe_run(uint32_t render_minor)
{
	struct kmt_gpu gpu = library_open_gpu(render_minor);
	struct probe_memory *memory = make_kernel(&gpu);
	struct aql_dispatch *ring = make_ring(memory);
	struct aql_control *control = make_control(&gpu, ring);
	struct kmt_index_samples samples = { 0 };

	library_start_aql(ring, &control->read_index, &control->write_index, KERNELS);
	int64_t deadline_ns = clock_now_ns(&system_clock) + TIMEOUT_NS;

	while (count_ended(memory) < KERNELS) {
		if (clock_now_ns(&system_clock) > deadline_ns)
			errx(1, "the test's kernels did not end; check dmesg");
		sample_read_index(&samples, memory, control, ring);
		poll(NULL, 0, SAMPLE_INTERVAL_MS);
	}
	return samples;
}
