/* Fuzzes the readers of /proc/PID. The input is the contents of every file that they read there. */
#include "base/procfs.h"
#include "fuzz.h"
#include "latency/discover/listener_search.h"
#include "latency/discover/proc_net.h"
#include "node/kfd/pasid_owner.h"
#include "node/process/job_label.h"
#include "node/process/launchers.h"
#include "node/process/rank_evidence.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/doctor/doorbells.h"

#define PID 7
#define GPU_ID 0x78ff

/* The input also lists children of init, and is the command of a proxy into PID's container. */
static void add_proxy(const char *input)
{
	scratch_tree_add_process((struct process_id){ 9, 90 }, 1, "docker-proxy", "", "");
	scratch_tree_remove("proc/9/cmdline");
	scratch_tree_link("proc/9/cmdline", input);
	scratch_tree_link("proc/9/fd/3", "socket:[5150]");
	scratch_tree_write("proc/1/task/1/children", "9 ");
	scratch_tree_link("proc/1/task/2/children", input);
	scratch_tree_write("proc/1/net/tcp",
			   "0: 00000000:1F40 00000000:0000 0A 0:0 0:0 0 0 0 5150\n");
	scratch_tree_link("proc/1/ns/net", "net:[1]");
	scratch_tree_link("proc/7/ns/net", "net:[2]");
}

static int make_tree(const char *input)
{
	static const char *const names[] = { "stat",	 "status",	 "maps",	"net/tcp",
					     "net/tcp6", "net/fib_trie", "net/if_inet6" };
	int root_fd = fuzz_open_tree();
	char path[64];

	for_each(name, names, ARRAY_SIZE(names))
		scratch_tree_link(text_format(path, sizeof(path), "proc/%d/%s", PID, *name), input);
	add_proxy(input);
	return root_fd;
}

static void read_identity(int root_fd, char *text)
{
	struct process process = { .id.pid = PID, .name = "python3", .command = text };
	struct opt_int launcher = launchers_find(&process);
	struct procfs_stat stat;
	struct job_labels labels;
	uint64_t uid;

	assert(!launcher.known || launcher.value == PID);
	procfs_read_stat(root_fd, PID, &stat);
	procfs_read_status(root_fd, PID, "Uid", 10, &uid);
	enum job_label_kind best = job_labels_parse(job_label_choose_cgroup(text) ?: "", &labels);

	for (enum job_label_kind kind = 0; kind < JOB_LABEL_KINDS; kind++) {
		assert(kind > best || (kind == best) == (labels.text[kind][0] != '\0'));
		fuzz_check_clean(labels.text[kind]);
	}
}

static void read_maps(int root_fd)
{
	struct rls_queue listed = { .write_address = 0x7ff734ebd008 };
	struct rls_process part = { .pasid = 0x8000, .queues = &listed, .queue_count = 1 };
	struct rls_node node = { .gpu_id = GPU_ID, .processes = &part, .process_count = 1 };
	struct pasid_candidate candidate = { .id.pid = PID, .gpu_id = GPU_ID, .queue_count = 1 };
	struct gpu gpu = { .gpu_id = known_int(GPU_ID) };
	struct queue queue = { .gpu_id = gpu.gpu_id };
	struct process process = { .id.pid = PID, .queues = &queue, .queue_count = 1 };
	struct snapshot snapshot = {
		.gpus = &gpu, .gpu_count = 1, .processes = &process, .process_count = 1
	};
	struct doorbell_info doorbells = doorbells_find(root_fd, &snapshot, 0, 60 * NS_PER_S);

	assert(doorbells.mapped + (doorbells.lacking_pid == PID) == 1);
	pasid_owners_find(&(struct pasid_owners){ &candidate, 1 }, root_fd, true,
			  &(struct rls){ .nodes = &node, .count = 1 });
	assert(!part.pid || part.pid == PID);
}

static void read_network(int root_fd, const char *address)
{
	struct endpoint endpoint = { .port = 8000 };
	struct process_id candidate = { .pid = PID };

	assert(endpoint_parse_address(address, &endpoint.address));
	proc_net_has_address(root_fd, PID, &endpoint.address);
	free(proc_net_find_listeners(root_fd, PID, &endpoint).inodes);
	free(listener_search_run(root_fd, 1, &endpoint, &(struct process_ids){ &candidate, 1 })
		     .items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static int root_fd = -1;
	const char *input = fuzz_file(bytes, size);
	char *text = fuzz_copy(bytes, size);

	if (root_fd < 0)
		root_fd = make_tree(input);
	struct rank_evidence evidence = rank_evidence_parse(text, size);

	assert(evidence.rank.value >= 0 && evidence.local_rank.value >= 0);
	fuzz_check_clean(evidence.rendezvous);
	fuzz_check_clean(evidence.ray_job);
	read_identity(root_fd, text);
	read_maps(root_fd);
	read_network(root_fd, "127.0.0.1");
	read_network(root_fd, "192.0.2.1");
	read_network(root_fd, "2001:db8::1");
	free(text);
	return 0;
}
