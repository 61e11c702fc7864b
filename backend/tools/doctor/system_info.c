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
#include "control/roles/imitation.h"
#include "control/roles/roles.h"
#include "control/roles/unfit_matches.h"
#include "hold/protocol/hold_socket.h"
#include "hold/signals/signal_watch.h"
#include "monitor/sample_once.h"
#include "node/rdma/verbs_client.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "tools/doctor/doorbells.h"
#include "tools/kmt/kmt_client.h"

/* This is longer than a preemption may take, during which a job can hold its memory lock. */
#define MAPS_TIMEOUT_NS (10 * NS_PER_S)

static struct opt_int read_number(int root_fd, const char *path)
{
	uint64_t value = 0;
	bool is_read = files_read_u64(root_fd, &value, "%s", path);

	return (struct opt_int){ is_read, (int64_t)value };
}

static void gather_holder(struct access_info *found)
{
	char path[PATH_MAX];
	struct stat status;

	if (!helper_path(HOLD_PROGRAM, path, &found->holder_problem))
		return;
	text_format(found->holder_path, sizeof(found->holder_path), "%s", path);
	found->holder_is_world_writable = stat(path, &status) == 0 && status.st_mode & S_IWOTH;
	bool has_folder = lstat(CONTROL_FOLDER, &status) == 0;

	if (has_folder && !files_is_private_folder(&status, 0))
		error_set(&found->holder_problem, STATUS_FAILED,
			  CONTROL_FOLDER " is not a folder of root's with mode 0700; remove it");
	else if (found->is_root && access(has_folder ? CONTROL_FOLDER : "/run", W_OK) != 0)
		error_set(&found->holder_problem, STATUS_FAILED,
			  "cannot write to " CONTROL_FOLDER ": %s; mount /run read-write",
			  strerror(errno));
}

static void gather_verbs(struct access_info *found)
{
	char path[PATH_MAX];

	helper_path(VERBS_PROGRAM, path, &found->verbs_problem);
}

/* Watching our own signals for a moment is the same request that a holder makes. */
static void gather_signal_watch(struct access_info *found)
{
	struct signal_watch watch;

	if (found->is_root && signal_watch_open(&watch, getpid(), &found->signal_watch_problem))
		signal_watch_close(&watch);
}

static void gather_access(struct access_info *found, int root_fd)
{
	char text[sizeof(found->apparmor_profile)];
	uint64_t capabilities;

	found->is_root = geteuid() == 0;
	found->in_host_pid_namespace = procfs_in_host_pid_namespace();
	if (procfs_read_status(root_fd, getpid(), "CapEff", 16, &capabilities))
		found->may_ptrace = known_bool(capabilities >> CAP_SYS_PTRACE & 1);
	found->yama_scope = read_number(root_fd, "proc/sys/kernel/yama/ptrace_scope");
	found->selinux_enforces = read_number(root_fd, "sys/fs/selinux/enforce").value;
	/* The file holds the current value, and then the pending one. */
	found->selinux_denies_ptrace = files_read(root_fd, text, sizeof(text),
						  "sys/fs/selinux/booleans/deny_ptrace") > 0 &&
				       text[0] == '1';
	if (files_read(root_fd, text, sizeof(text), "proc/self/attr/current") > 0 &&
	    strstr(text, "(enforce)"))
		text_format(found->apparmor_profile, sizeof(text), "%s", text_trim(text));
	gather_holder(found);
	gather_signal_watch(found);
	gather_verbs(found);
}

static void find_imitable_match(struct roles_info *found, const struct rule_set *set)
{
	for_each(rules, set->layers, RULE_LAYER_COUNT) {
		for_each(rule, rules->items, rules->count) {
			if (rule->precedence != PRECEDENCE_ONLINE || found->imitation)
				continue;
			found->has_online_match = true;
			found->imitation = imitation_explain_risk(rule->match, &set->system_units);
			text_format(found->imitable_match, sizeof(found->imitable_match), "%s",
				    match_text(rule->match));
		}
	}
}

static void find_unfit_match(struct system_info *info, const struct rule_set *set)
{
	struct unfit_matches matches = { 0 };

	if (info->snapshot)
		unfit_matches_check(&matches, set, info->snapshot, NULL);
	const struct checked_match *worst = unfit_matches_find_worst(&matches);

	if (worst)
		error_set(&info->roles.unfit_match, STATUS_FAILED, "%s", worst->warning);
	unfit_matches_clear(&matches);
}

static void gather_roles(struct system_info *info, struct source_context context)
{
	bool is_shared = info->access.is_root && info->access.in_host_pid_namespace;
	struct error problem;

	context.events = events_new(&system_clock, NULL, NULL);
	struct roles *roles = roles_open(&context, is_shared, &problem);

	if (!roles || !roles_refresh(roles, &problem))
		info->roles.problem = problem;
	if (roles) {
		struct rule_set *set = roles_current_set(roles);

		find_imitable_match(&info->roles, set);
		find_unfit_match(info, set);
		rule_set_release(set);
		roles_close(roles);
	}
	events_free(context.events);
}

/* The helper sends two messages. If libhsakmt crashes between them, we keep the first. */
static void gather_kmt_info(struct kfd_driver_info *found)
{
	struct error *problem = &found->kmt_problem;
	struct kmt_info with_gpus;
	struct child helper;

	found->has_kmt_info =
		kmt_client_start(&helper, KMT_MODE_GPUS, NULL, problem) &&
		kmt_client_request(&helper, NULL, &found->kmt, sizeof(with_gpus), problem);
	if (!found->has_kmt_info ||
	    !kmt_client_request(&helper, NULL, &with_gpus, sizeof(with_gpus), problem))
		return;
	found->kmt = with_gpus;
	kmt_client_stop(&helper, problem);
}

static void gather_target(struct system_info *info, const struct source_context *context)
{
	const struct snapshot *snapshot = info->snapshot;
	struct target_process_info *target = &info->target;
	const struct process *process = snapshot_process(snapshot, info->pid);
	struct procfs_stat stat = { .id.pid = info->pid };

	if (process)
		stat.id = process->id;
	else if (context->is_live)
		procfs_read_stat(context->root_fd, stat.id.pid, &stat);
	target->facts = preflight_target_facts(context, snapshot, stat.id);
	/* A tree that was copied by hand has no start times. */
	target->facts.is_gone &= context->is_live || !process;
	if (!process || target->facts.is_gone || stat.id.pid == 1)
		return;
	target->process = process;
	target->hold = preflight_hold_facts(context, snapshot, process);
	target->has_connected_qps = job_has_connected_qps(snapshot, process);
	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!process_in_same_job(process, rank))
			continue;
		target->ranks += rank->queue_count > 0;
		if (rank->role == ROLE_ONLINE)
			target->online_pid = rank->id.pid;
	}
}

/* The caller closes its root_fd. */
static struct source_context open_context(const struct settings *settings)
{
	return (struct source_context){
		.settings = settings,
		.is_live = !settings->demo && !settings->root,
		.root_fd = settings->demo ? -1 : files_open(AT_FDCWD, "%s/", settings->root ?: ""),
	};
}

void system_info_gather_target(struct system_info *info, pid_t pid)
{
	struct source_context context = open_context(info->request->settings);

	info->pid = pid;
	info->target = (struct target_process_info){ 0 };
	gather_target(info, &context);
	files_close(&context.root_fd);
}

/* A plain pid is not resolved here, because what is wrong with it is a finding of the report. */
static bool sample_and_find_jobs(struct system_info *info, struct error *error)
{
	const struct doctor_request *request = info->request;
	struct target target = { 0 };

	if (request->target && !target_parse(&target, request->target, request->settings, error))
		return false;
	info->snapshot = sample_once(request->settings, MONITOR_REPORT, 0, &info->snapshot_problem);
	bool is_found = !target.match || !info->snapshot ||
			target_find_jobs(&target, info->snapshot, &info->jobs, error);

	info->pid = info->jobs.count ? info->jobs.items[0]->id.pid : target.id.pid;
	target_release(&target);
	return is_found;
}

struct system_info *system_info_gather(const struct doctor_request *request, struct error *error)
{
	struct system_info *info = memory_alloc(1, sizeof(*info));

	info->request = request;
	if (!sample_and_find_jobs(info, error)) {
		system_info_free(info);
		return NULL;
	}
	struct source_context context = open_context(request->settings);

	info->is_live = context.is_live;
	info->driver.sched_policy =
		read_number(context.root_fd, "sys/module/amdgpu/parameters/sched_policy");
	info->driver.cwsr_enable =
		read_number(context.root_fd, "sys/module/amdgpu/parameters/cwsr_enable");
	if (context.is_live)
		gather_access(&info->access, context.root_fd);
	gather_roles(info, context);
	/* KFD reports the host's pids, which mean nothing in another pid namespace. */
	bool knows_pids = !context.is_live || info->access.in_host_pid_namespace;

	if (info->snapshot && info->pid && knows_pids)
		gather_target(info, &context);
	if (info->snapshot && context.is_live && knows_pids)
		info->doorbells =
			doorbells_find(context.root_fd, info->snapshot,
				       info->jobs.count > 1 ? 0 : info->pid, MAPS_TIMEOUT_NS);
	if (info->snapshot && context.is_live)
		gather_kmt_info(&info->driver);
	files_close(&context.root_fd);
	return info;
}

void system_info_free(struct system_info *info)
{
	snapshot_release(info->snapshot);
	free(info->jobs.items);
	free(info);
}
