#include "tools/doctor/system_info.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "base/procfs.h"
#include "control/actions/job.h"
#include "control/actions/preflight_facts.h"
#include "hold/protocol/hold_socket.h"
#include "monitor/sample_once.h"
#include "node/rdma/verbs_client.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/doctor/doorbells.h"
#include "tools/kmt/kmt_client.h"

/* Longer than a preemption may take, during which a job can hold its memory lock. */
#define MAPS_PATIENCE_NS (10 * NS_PER_S)

static struct opt_int read_number(int root_fd, const char *path)
{
	uint64_t value = 0;
	bool is_read = files_read_u64(root_fd, &value, "%s", path);

	return (struct opt_int){ is_read, (int64_t)value };
}

static void gather_holder(struct access_evidence *found)
{
	char path[PATH_MAX];
	struct stat status;

	if (!helper_path(HOLD_PROGRAM, path, &found->holder_problem))
		return;
	text_format(found->holder_path, sizeof(found->holder_path), "%s", path);
	found->holder_is_exposed = stat(path, &status) == 0 && status.st_mode & S_IWOTH;
	bool has_folder = lstat(CHANNEL_FOLDER, &status) == 0;

	if (has_folder && (!S_ISDIR(status.st_mode) || status.st_uid || status.st_mode & 077))
		error_set(&found->holder_problem, STATUS_FAILED,
			  CHANNEL_FOLDER " is not a folder of root's with mode 0700; remove it");
	else if (found->is_root && access(has_folder ? CHANNEL_FOLDER : "/run", W_OK) != 0)
		error_set(&found->holder_problem, STATUS_FAILED,
			  "cannot write to " CHANNEL_FOLDER ": %s; mount /run read-write",
			  strerror(errno));
}

static void gather_verbs(struct access_evidence *found)
{
	char path[PATH_MAX];

	helper_path(VERBS_PROGRAM, path, &found->verbs_problem);
}

static void gather_access(struct access_evidence *found, int root_fd)
{
	char text[sizeof(found->apparmor_profile)];
	uint64_t capabilities;

	found->is_root = geteuid() == 0;
	found->in_host_pid_namespace = procfs_in_host_pid_namespace();
	if (procfs_read_status(root_fd, getpid(), "CapEff", 16, &capabilities))
		found->may_ptrace = known_bool(capabilities >> CAP_SYS_PTRACE & 1);
	found->yama_scope = read_number(root_fd, "proc/sys/kernel/yama/ptrace_scope");
	found->selinux_enforces = read_number(root_fd, "sys/fs/selinux/enforce").value;
	/* The current value, then the pending one. */
	found->selinux_denies_ptrace = files_read(root_fd, text, sizeof(text),
						  "sys/fs/selinux/booleans/deny_ptrace") > 0 &&
				       text[0] == '1';
	if (files_read(root_fd, text, sizeof(text), "proc/self/attr/current") > 0 &&
	    strstr(text, "(enforce)"))
		text_format(found->apparmor_profile, sizeof(text), "%s", text_trim(text));
	gather_holder(found);
	gather_verbs(found);
}

static void gather_survey(struct driver_evidence *found)
{
	struct error *problem = &found->survey_problem;
	struct kmt_survey whole;
	struct envoy envoy;

	found->has_survey = envoy_start(&envoy, "survey", NULL, problem) &&
			    envoy_ask(&envoy, NULL, &found->survey, sizeof(whole), problem);
	if (!found->has_survey || !envoy_ask(&envoy, NULL, &whole, sizeof(whole), problem))
		return;
	found->survey = whole;
	envoy_stop(&envoy, problem);
}

static void gather_target(struct evidence *evidence, const struct source_context *context)
{
	const struct snapshot *snapshot = evidence->snapshot;
	struct target_evidence *target = &evidence->target;
	const struct process *process = snapshot_process(snapshot, evidence->request->pid);
	struct procfs_stat stat = { .id.pid = evidence->request->pid };

	if (process)
		stat.id = process->id;
	else if (context->is_live)
		procfs_read_stat(context->root_fd, stat.id.pid, &stat);
	target->facts = facts_of_target(context, snapshot, stat.id);
	/* A tree that was copied by hand has no start times. */
	target->facts.is_gone &= context->is_live || !process;
	if (!process || target->facts.is_gone || stat.id.pid == 1)
		return;
	target->process = process;
	target->hold = facts_of_hold(context, snapshot, process);
	target->has_connected_qps = job_has_connected_qps(snapshot, process);
	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!job_includes(process, rank))
			continue;
		target->ranks += rank->queue_count > 0;
		if (rank->role == ROLE_ONLINE)
			target->online_pid = rank->id.pid;
	}
}

struct evidence *evidence_gather(const struct doctor_request *request)
{
	const struct settings *settings = request->settings;
	struct evidence *evidence = memory_alloc(1, sizeof(*evidence));
	struct source_context context = {
		.settings = settings,
		.is_live = !settings->demo && !settings->root,
		.root_fd = settings->demo ? -1 : files_open(AT_FDCWD, "%s/", settings->root ?: ""),
	};

	evidence->request = request;
	evidence->is_live = context.is_live;
	evidence->snapshot = glance_take(settings, MONITOR_REPORT, 0, &evidence->snapshot_problem);
	evidence->driver.sched_policy =
		read_number(context.root_fd, "sys/module/amdgpu/parameters/sched_policy");
	evidence->driver.cwsr_enable =
		read_number(context.root_fd, "sys/module/amdgpu/parameters/cwsr_enable");
	if (context.is_live)
		gather_access(&evidence->access, context.root_fd);
	bool knows_pids = !context.is_live || evidence->access.in_host_pid_namespace;

	if (evidence->snapshot && request->pid && knows_pids)
		gather_target(evidence, &context);
	if (evidence->snapshot && context.is_live && knows_pids)
		evidence->doorbells = doorbells_look(context.root_fd, evidence->snapshot,
						     request->pid, MAPS_PATIENCE_NS);
	if (evidence->snapshot && context.is_live)
		gather_survey(&evidence->driver);
	files_close(&context.root_fd);
	return evidence;
}

void evidence_free(struct evidence *evidence)
{
	snapshot_release(evidence->snapshot);
	free(evidence);
}
