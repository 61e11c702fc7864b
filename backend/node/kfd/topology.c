#include "node/kfd/topology.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/lines.h"
#include "node/kfd/gpu_models.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NODES_PATH KFD_SYSFS "/topology/nodes"
#define PARAMETERS_PATH "sys/module/amdgpu/parameters"
#define POLICY_NO_SCHEDULER 2
#define FIRST_MES_MAJOR 11
#define FUNCTION_BITS 3

struct topology_property {
	const char *key;
	struct opt_int *value;
};

struct property_list {
	const struct topology_property *properties;
	size_t count;
};

static void parse_property(void *context, char *line, size_t length)
{
	const struct property_list *wanted = context;
	uint64_t value;

	if (!length)
		return;
	char *key = text_trim(line), *gap = key + strcspn(key, " \t");

	if (!*gap || !text_to_u64(text_trim(gap + 1), 10, &value))
		return;
	*gap = '\0';
	for_each(property, wanted->properties, wanted->count)
		if (strcasecmp(property->key, key) == 0)
			*property->value = known_int((int64_t)value);
}

/* Reads the wanted values from a file of "key value" lines, and closes @fd. */
static bool read_properties(int fd, const struct topology_property *properties, size_t count)
{
	struct property_list wanted = { properties, count };
	struct lines lines = { .handle = parse_property, .context = &wanted, .limit = KIB };
	bool succeeded = fd >= 0 && lines_read(&lines, fd, MIB);

	lines_finish(&lines);
	files_close(&fd);
	return succeeded;
}

static struct opt_int read_vram(int nodes_fd, int number)
{
	DIR *banks = files_open_folder(nodes_fd, "%d/mem_banks", number);
	struct opt_int total = { 0 };
	uint32_t bank;

	if (!banks)
		return total;
	while (files_next_numbered(banks, &bank)) {
		struct opt_int heap = { 0 }, size = { 0 };
		const struct topology_property wanted[] = { { "heap_type", &heap },
							    { "size_in_bytes", &size } };

		read_properties(files_open(dirfd(banks), "%u/properties", bank), wanted,
				ARRAY_SIZE(wanted));
		/* Heap types 1 and 2 are VRAM that the CPU can and cannot reach. */
		if (size.known && (heap.value == 1 || heap.value == 2))
			total = known_int((int64_t)((uint64_t)total.value + (uint64_t)size.value));
	}
	closedir(banks);
	return total;
}

/* Reads one node's files, and returns whether it is a GPU: CPUs are nodes too. */
static bool read_node(struct topology *topology, int nodes_fd, struct topology_node *node)
{
	struct gpu *gpu = &node->gpu;
	struct opt_int simds = { 0 }, simds_per_cu = { 0 };
	const struct topology_property wanted[] = {
		{ "simd_count", &simds },
		{ "simd_per_cu", &simds_per_cu },
		{ "gfx_target_version", &node->version },
		{ "device_id", &gpu->device_id },
		{ "location_id", &node->location },
		{ "domain", &node->domain },
		{ "drm_render_minor", &gpu->render_minor },
		{ "num_sdma_engines", &node->sdma_engines },
		{ "num_sdma_xgmi_engines", &node->xgmi_engines },
		{ "num_sdma_queues_per_engine", &node->queues_per_engine },
		{ "num_cp_queues", &gpu->queue_slots },
		{ "capability", &gpu->capability },
		{ "unique_id", &node->unique_id },
		{ "num_xcc", &gpu->xccs },
	};
	uint64_t gpu_id;

	if (files_read_u64(nodes_fd, &gpu_id, "%d/gpu_id", gpu->node) && gpu_id <= UINT32_MAX)
		gpu->gpu_id = known_int((int64_t)gpu_id);
	if (gpu->gpu_id.known && !gpu->gpu_id.value)
		return false;
	if (!read_properties(files_open(nodes_fd, "%d/properties", gpu->node), wanted,
			     ARRAY_SIZE(wanted)))
		text_format(topology->problem, sizeof(topology->problem),
			    "cannot read the properties of node %d: %s%s", gpu->node,
			    strerror(errno),
			    errno == EPERM ? "; this container may not use that GPU" : "");
	else if (!simds.known)
		text_format(topology->problem, sizeof(topology->problem),
			    "the properties of node %d have no simd_count; copy the file again",
			    gpu->node);
	if (simds.value > 0 && simds_per_cu.value > 0)
		gpu->cus = known_int(simds.value / simds_per_cu.value);
	gpu->vram_total_bytes = read_vram(nodes_fd, gpu->node);
	return gpu->gpu_id.known || simds.value > 0;
}

static bool share_card(const struct topology_node *one, const struct topology_node *other)
{
	if (one->location.known && other->location.known)
		return one->domain.value == other->domain.value &&
		       one->location.value >> FUNCTION_BITS ==
			       other->location.value >> FUNCTION_BITS;
	return one->unique_id.value && one->unique_id.value == other->unique_id.value;
}

/*
 * Sets the node's card, partition and PCI address. The driver puts a partition's number where the
 * PCI function would be.
 */
static void place_on_card(struct topology *topology, struct topology_node *node, int *cards)
{
	const struct topology_node *first = NULL;
	int siblings = 0, earlier = 0;

	for_each(other, topology->nodes, topology->count) {
		if (other == node || !share_card(node, other))
			continue;
		siblings++;
		if (other < node && !earlier++)
			first = other;
	}
	node->gpu.card = first ? first->gpu.card : (*cards)++;
	if (!node->location.known)
		return;
	unsigned location = (unsigned)node->location.value, function = location & 7;

	node->gpu.partition = known_int(siblings ? function : 0);
	node->gpu.pci = arena_format(&topology->arena, "%04x:%02x:%02x.%x",
				     (unsigned)node->domain.value, location >> 8 & 0xff,
				     location >> FUNCTION_BITS & 31, siblings ? 0 : function);
}

static const char *find_gpu_name(struct arena *arena, int root_fd, const struct gpu *gpu)
{
	const char *name = gpu_model_name(gpu->device_id.value);
	char text[128];

	if (name)
		return name;
	if (!gpu->pci || files_read(root_fd, text, sizeof(text),
				    "sys/bus/pci/devices/%s/product_name", gpu->pci) <= 0)
		return gpu->gfx;
	name = text_trim(text);
	return *name ? arena_text(arena, name) : gpu->gfx;
}

/*
 * Sets what follows from the GPU's generation. That includes the scheduler: the driver ignores its
 * own `mes` parameter, and goes by the chip.
 */
static void set_chip_properties(struct arena *arena, int root_fd, struct topology_node *node)
{
	struct gpu *gpu = &node->gpu;
	int64_t version = node->version.value;
	uint64_t policy, most;

	if (version <= 0)
		return;
	gpu->gfx = arena_format(arena, "gfx%d%x%x", gpu_model_major(version),
				(unsigned)gpu_model_minor(version), (unsigned)(version % 100));
	if (!gpu->xccs.known && gpu_model_major(version) <= 11 && !gpu_model_has_xccs(version))
		gpu->xccs = known_int(1);
	gpu->scheduler =
		gpu_model_major(version) >= FIRST_MES_MAJOR ? SCHEDULER_MES : SCHEDULER_CPSCH;
	if (files_read_u64(root_fd, &policy, PARAMETERS_PATH "/sched_policy") &&
	    policy == POLICY_NO_SCHEDULER)
		gpu->scheduler = SCHEDULER_NONE;
	node->process_slots = known_int(gpu_model_vmids(version, gpu->xccs.value));
	if (files_read_u64(root_fd, &most, PARAMETERS_PATH "/hws_max_conc_proc") &&
	    most < (uint64_t)node->process_slots.value)
		node->process_slots.value = (int64_t)most;
}

static int compare_nodes(const void *one, const void *other)
{
	return COMPARE(((const struct topology_node *)one)->gpu.node,
		       ((const struct topology_node *)other)->gpu.node);
}

static bool has_room(struct topology *topology)
{
	if (topology->count < LIMIT_GPUS)
		return true;
	text_format(topology->problem, sizeof(topology->problem),
		    "more than the limit of %d GPU nodes; the rest are left out", LIMIT_GPUS);
	return false;
}

static void read_nodes(struct topology *topology, int root_fd, DIR *folder)
{
	uint32_t number;
	int cards = 0;

	while (files_next_numbered(folder, &number)) {
		struct topology_node node = { .gpu.node = (int)number };

		if (!read_node(topology, dirfd(folder), &node))
			continue;
		if (!has_room(topology))
			break;
		*ARRAY_PUSH(topology->nodes, topology->count) = node;
	}
	array_sort(topology->nodes, topology->count, sizeof(struct topology_node), compare_nodes);
	for_each(node, topology->nodes, topology->count) {
		node->gpu.index = (int)(node - topology->nodes);
		place_on_card(topology, node, &cards);
		set_chip_properties(&topology->arena, root_fd, node);
		node->gpu.name = find_gpu_name(&topology->arena, root_fd, &node->gpu);
	}
}

/* The generation starts over when the driver is reloaded, but the folders' inodes do not. */
static uint64_t compute_fingerprint(DIR *folder)
{
	uint64_t sum = 0;
	uint32_t number;

	files_read_u64(dirfd(folder), &sum, "../generation_id");
	for (const struct dirent *entry; (entry = files_next_numbered(folder, &number));)
		sum = sum * 1000003 + entry->d_ino + number;
	return sum;
}

void topology_update(struct topology *topology, int root_fd)
{
	DIR *folder = files_open_folder(root_fd, NODES_PATH);

	if (!folder) {
		int cause = errno;

		if (topology->is_listed)
			topology_free(topology);
		if (!topology->problem[0])
			text_format(topology->problem, sizeof(topology->problem),
				    "cannot list /" NODES_PATH
				    ": %s; GPUs are known by their ids alone",
				    strerror(cause));
		return;
	}
	uint64_t fingerprint = compute_fingerprint(folder);

	if (!topology->is_listed || fingerprint != topology->fingerprint) {
		topology_free(topology);
		topology->is_listed = true;
		topology->fingerprint = fingerprint;
		rewinddir(folder);
		read_nodes(topology, root_fd, folder);
	}
	closedir(folder);
}

void topology_free(struct topology *topology)
{
	free(topology->nodes);
	arena_clear(&topology->arena);
	*topology = (struct topology){ 0 };
}

const struct topology_node *topology_find(const struct topology *topology, uint32_t gpu_id)
{
	for_each(node, topology->nodes, topology->count)
		if (node->gpu.gpu_id.known && node->gpu.gpu_id.value == gpu_id)
			return node;
	return NULL;
}

void topology_add_gpu(struct topology *topology, int number, uint32_t gpu_id)
{
	int cards = 0;

	if (topology_find(topology, gpu_id))
		return;
	for_each(node, topology->nodes, topology->count) {
		if (!node->gpu.gpu_id.known && node->gpu.node == number) {
			node->gpu.gpu_id = known_int(gpu_id);
			return;
		}
		/* A node with an unknown id may be this GPU, which must not be listed twice. */
		if (!node->gpu.gpu_id.known && number < 0)
			return;
		cards = MAX(cards, node->gpu.card + 1);
	}
	if (!has_room(topology))
		return;
	struct gpu gpu = { .index = (int)topology->count,
			   .node = number,
			   .card = cards,
			   .gpu_id = known_int(gpu_id) };

	ARRAY_PUSH(topology->nodes, topology->count)->gpu = gpu;
}
