/*
 * Decides what a capture holds. Every file that is copied is named here, in glob patterns with
 * braces, so that no other file of the kernel's is ever opened: reading some has side effects.
 */
#include "qos/capture.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "monitor/sample_once.h"
#include "node/kfd/debugfs.h"
#include "node/process/captured_jobs.h"
#include "node/process/launchers.h"
#include "node/rdma/ports.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/capture/copier.h"

#define MAX_ANCESTORS 128

static const char *const node_files[] = {
	"proc/sys/kernel/{hostname,osrelease}",
	"sys/module/amdgpu/version",
	"sys/module/amdgpu/parameters/{sched_policy,cwsr_enable,hws_max_conc_proc}",
	KFD_SYSFS "/topology/{generation_id,system_properties}",
	KFD_SYSFS "/topology/nodes/*/{gpu_id,name,properties}",
	KFD_SYSFS "/topology/nodes/*/{mem_banks,io_links}/*/properties",
	KFD_DEBUGFS "/proc/*/pasid_*",
};

#define PROCESS_FILES "{pasid,vram_*,stats_*/evicted_ms,queues/*/{gpuid,size,type}}"
#define CARD_FILES "{uevent,numa_node,power/runtime_status,mem_info_{vram,gtt}_{total,used}}"
/* Reading these would wake a card that is runtime-suspended. */
#define WAKING_CARD_FILES                                                                          \
	"{product_name,current_{compute,memory}_partition,gpu_busy_percent,"                       \
	"hwmon/hwmon*/{power1_{average,input,cap},temp[12]_input}}"
#define NIC_FILES                                                                                  \
	"{fw_ver,device/numa_node,ports/*/{state,rate,link_layer,{hw_,}counters/*,gids/*,"         \
	"gid_attrs/{types,ndevs}/*}}"

/*
 * Copies a device's symbolic link, whose target shows which PCIe bridges devices share. Sets
 * @folder to the real folder, where the device's files belong.
 */
static bool save_device_link(struct capture_copier *copier, const char *path, char folder[PATH_MAX])
{
	char target[PATH_MAX] = "";

	if (!realpath(path, folder))
		return false;
	if (readlink(path, target, sizeof(target) - 1) > 0)
		output_folder_add_link(&copier->output, path, target);
	return true;
}

static void save_sensors(struct capture_copier *copier, const char *folder)
{
	char state[32];

	copier_for_each_match(copier, copier_copy_file, "%s/" CARD_FILES, folder);
	files_read(AT_FDCWD, state, sizeof(state), "%s/power/runtime_status", folder);
	if (!text_after(state, "suspend"))
		copier_for_each_match(copier, copier_copy_file, "%s/" WAKING_CARD_FILES, folder);
}

static void save_card(struct capture_copier *copier, const char *path)
{
	char folder[PATH_MAX];

	if (save_device_link(copier, path, folder))
		save_sensors(copier, folder);
}

/* The console falls back on /sys/class/drm where it cannot see a card on the PCI bus. */
static void save_drm_card(struct capture_copier *copier, const char *folder)
{
	char text[1024];

	files_read(AT_FDCWD, text, sizeof(text), "%s/uevent", folder);
	if (strstr(text, "DRIVER=amdgpu"))
		save_sensors(copier, folder);
}

static void save_nic(struct capture_copier *copier, const char *path)
{
	char folder[PATH_MAX];

	if (save_device_link(copier, path, folder))
		copier_for_each_match(copier, copier_copy_file, "%s/" NIC_FILES, folder);
}

/*
 * The inode number of a queue's folder tells which queue is older. A copy loses it, so it goes into
 * a file.
 */
static void save_queue_inode(struct capture_copier *copier, const char *folder)
{
	char path[PATH_MAX], inode[32];
	struct stat status;

	if (stat(folder, &status) == 0)
		output_folder_add_text(
			&copier->output,
			text_format(path, sizeof(path), "%s/" CAPTURED_INODE_FILE, folder),
			text_format(inode, sizeof(inode), "%ju", (uintmax_t)status.st_ino));
}

static void save_process_and_ancestors(struct capture_copier *copier, pid_t pid)
{
	int root_fd = files_open(AT_FDCWD, "/");
	struct procfs_stat stat = { .parent = pid };

	for (int depth = 0; depth < MAX_ANCESTORS && procfs_read_stat(root_fd, stat.parent, &stat);
	     depth++)
		copier_for_each_match(copier, copier_copy_file, "/proc/%d/{stat,status,cgroup}",
				      stat.id.pid);
	files_close(&root_fd);
}

/* A process's own folder is that of its primary KFD context. */
static void save_context(struct capture_copier *copier, const char *folder)
{
	char path[PATH_MAX];

	output_folder_add_folder(&copier->output,
				 text_format(path, sizeof(path), "%s/queues", folder));
	copier_for_each_match(copier, copier_copy_file, "%s/" PROCESS_FILES, folder);
	copier_for_each_match(copier, save_queue_inode, "%s/queues/*", folder);
}

static void save_process(struct capture_copier *copier, const char *folder)
{
	int64_t pid;

	if (!text_to_int(strrchr(folder, '/') + 1, 1, INT_MAX, &pid))
		return;
	save_context(copier, folder);
	copier_for_each_match(copier, save_context, "%s/context_*", folder);
	if (procfs_in_host_pid_namespace())
		save_process_and_ancestors(copier, (pid_t)pid);
}

/*
 * Command lines can hold secrets, so they are saved only on request. But a launcher that is a
 * Python script is recognised by its command alone, so the script's bare name is kept.
 */
static void save_command(struct capture_copier *copier, const struct process *rank, pid_t pid,
			 const char *command)
{
	char path[64], script[LAUNCHERS_WORD_SIZE], bare[LAUNCHERS_WORD_SIZE + 8];

	text_format(path, sizeof(path), "proc/%d/cmdline", pid);
	if (command && copier->request->settings->command_lines)
		output_folder_add_text(&copier->output, path, command);
	else if (pid == rank->launcher_pid.value && launchers_python_script(command, script))
		output_folder_add_text(&copier->output, path,
				       text_format(bare, sizeof(bare), "python %s", script));
}

static void save_job(struct capture_copier *copier, const struct process *process)
{
	char path[64], text[CAPTURED_JOB_SIZE];

	output_folder_add_text(&copier->output,
			       text_format(path, sizeof(path), CAPTURED_JOB_PATH, process->id.pid),
			       captured_jobs_format(process, text));
}

static void save_snapshot(struct capture_copier *copier, const struct snapshot *snapshot)
{
	char *json = snapshot_to_json(snapshot, snapshot_secrets_wanted(copier->request->settings));

	output_folder_add_text(&copier->output, CAPTURE_SNAPSHOT, json);
	free(json);
	for_each(process, snapshot->processes, snapshot->process_count) {
		save_job(copier, process);
		save_command(copier, process, process->id.pid, process->command);
		for_each(ancestor, process->ancestors, process->ancestor_count)
			save_command(copier, process, ancestor->id.pid, ancestor->command);
	}
	for_each(source, snapshot->sources, snapshot->source_count)
		if (source->state != SOURCE_OK &&
		    (text_equal(source->name, "identity") || text_equal(source->name, "qps")))
			copier_note_missing(copier, "%s: %s", source->name, source->reason);
}

static void save_node(struct capture_copier *copier, const struct snapshot *snapshot)
{
	bool lacks_pci = false;
	char path[64];

	output_folder_add_folder(&copier->output, KFD_SYSFS "/proc");
	for_each(pattern, &node_files[0], ARRAY_SIZE(node_files))
		copier_for_each_match(copier, copier_copy_file, "/%s", *pattern);
	/* The processes and the dumps are read back to back, so that they list the same queues. */
	copier_for_each_match(copier, save_process, "/" KFD_SYSFS "/proc/*");
	copier_copy_debugfs_file(copier, "rls");
	copier_copy_debugfs_file(copier, "mqds");
	copier_copy_debugfs_file(copier, "hqds");
	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		text_format(path, sizeof(path), "/sys/bus/pci/devices/%s", gpu->pci ?: "-");
		lacks_pci |= access(path, F_OK) != 0;
		if (gpu == snapshot->gpus || gpu->card != gpu[-1].card)
			save_card(copier, path);
	}
	if (lacks_pci || !snapshot->gpu_count)
		copier_for_each_match(copier, save_drm_card, "/sys/class/drm/card[0-9]*/device");
	copier_for_each_match(copier, save_nic, "/" RDMA_SYSFS "/*");
}

bool capture_save(const struct capture_request *request, struct capture_summary *summary,
		  struct error *error)
{
	struct settings settings = *request->settings;
	struct capture_copier copier;

	if (settings.demo || settings.root || settings.replay)
		return error_set(
			error, STATUS_USAGE,
			"capture copies a live node; leave out --demo, --root and --replay");
	/* Reading mqds is costly, so the snapshot leaves that to the copy. */
	settings.mqds = MQDS_NEVER;
	const struct snapshot *snapshot =
		sample_once(&settings, MONITOR_REPORT, DETAIL_PORTS, error);
	bool is_saved = snapshot && copier_open(&copier, request, error);

	if (is_saved) {
		save_snapshot(&copier, snapshot);
		save_node(&copier, snapshot);
		is_saved = copier_close(&copier, error);
		*summary = (struct capture_summary){
			.gpus = snapshot->gpu_count,
			.processes = snapshot->process_count,
			.files = copier.output.files,
			.bytes = copier.output.bytes,
			.missing_count = copier.missing_count,
			.is_owned_by_root = copier.output.is_owned_by_root,
		};
	}
	snapshot_release(snapshot);
	return is_saved;
}
