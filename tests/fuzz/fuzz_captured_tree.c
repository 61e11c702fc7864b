/*
 * Fuzzes every source at once, on a whole tree for --root. Form feeds split the input into the
 * files of `paths`, in that order; a short input leaves the rest empty.
 */
#include "cli/options.h"
#include "fuzz.h"
#include "monitor/sample_once.h"
#include "node/kfd/debugfs.h"
#include "node/kfd/topology.h"
#include "qos/capture.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NODE KFD_SYSFS "/topology/nodes/1/"
#define PROCESS KFD_SYSFS "/proc/193/"
#define CARD "sys/bus/pci/devices/0000:01:00.0/"
#define PORT "sys/class/infiniband/mlx5_0/ports/1/"

static const char *const paths[] = {
	NODE "gpu_id",
	NODE "properties",
	NODE "mem_banks/0/properties",
	PROCESS "pasid",
	PROCESS "vram_30975",
	PROCESS "stats_30975/evicted_ms",
	PROCESS "queues/0/type",
	PROCESS "queues/0/gpuid",
	PROCESS "queues/0/size",
	"proc/193/stat",
	"proc/193/status",
	"proc/193/cgroup",
	"proc/193/cmdline",
	"proc/sys/kernel/hostname",
	CARD "product_name",
	CARD "current_compute_partition",
	CARD "mem_info_vram_total",
	CARD "mem_info_vram_used",
	CARD "gpu_busy_percent",
	CARD "numa_node",
	CARD "hwmon/hwmon0/power1_average",
	CARD "hwmon/hwmon0/temp1_input",
	PORT "state",
	PORT "rate",
	PORT "link_layer",
	PORT "gids/0",
	PORT "gid_attrs/types/0",
	PORT "gid_attrs/ndevs/0",
	PORT "counters/port_xmit_data",
	PORT "hw_counters/out_of_sequence",
	CAPTURE_SNAPSHOT,
	KFD_DEBUGFS "/rls",
	KFD_DEBUGFS "/mqds",
	KFD_DEBUGFS "/hqds",
};

/* Writing is slow, and most files stay as they were. */
static void update_file(size_t index, const char *text)
{
	static char *written[ARRAY_SIZE(paths)];

	if (text_equal(written[index], text))
		return;
	free(written[index]);
	written[index] = memory_copy_text(text);
	scratch_tree_write(paths[index], text);
}

static void check_round_trip(const struct snapshot *snapshot)
{
	char *json = snapshot_to_json(snapshot, true);
	struct error error;
	const struct snapshot *again = snapshot_from_json(json, strlen(json), &error);

	fuzz_check_clean(json);
	assert(again && again->process_count == snapshot->process_count);
	snapshot_release(again);
	free(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct settings settings;
	char *text = fuzz_copy(bytes, size), *rest = text;
	struct error error = { 0 };

	if (!settings.root) {
		fuzz_open_tree();
		options_set_defaults(&settings);
		settings.root = memory_copy_text(scratch_tree_path());
	}
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		update_file(i, strsep(&rest, "\f") ?: "");
	const struct snapshot *snapshot = sample_once(&settings, MONITOR_REPORT, 0, &error);

	if (snapshot)
		check_round_trip(snapshot);
	fuzz_check_clean(error.text);
	snapshot_release(snapshot);
	free(text);
	return 0;
}
