/* All that the checks go by. Gathering it is the only part of `doctor` that reads the system. */
#ifndef TOOLS_DOCTOR_SYSTEM_INFO_H
#define TOOLS_DOCTOR_SYSTEM_INFO_H

#include "control/actions/preflight.h"
#include "qos/doctor.h"
#include "tools/kmt/protocol.h"

/* In these, an empty error is none. */
struct access_info {
	bool is_root, in_host_pid_namespace;
	struct opt_bool may_ptrace; /* CAP_SYS_PTRACE */
	struct opt_int yama_scope;
	bool selinux_enforces, selinux_denies_ptrace;
	char apparmor_profile[128]; /* empty unless one is enforced on us */
	struct error holder_problem, verbs_problem;
	char holder_path[256];
	bool holder_is_world_writable; /* others than its owner can replace it */
};

struct kfd_driver_info {
	struct opt_int sched_policy, cwsr_enable;
	bool has_kmt_info;
	struct kmt_info kmt;
	struct error kmt_problem;
};

struct doorbell_info {
	size_t mapped;	   /* pairs of a process and a GPU on which it has queues */
	pid_t unread_pid;  /* whose memory map could not be read */
	pid_t stuck_pid;   /* likewise, because the read hangs */
	pid_t lacking_pid; /* which has queues on lacking_gpu, and no doorbells there */
	int lacking_gpu;
};

struct target_process_info {
	const struct process *process; /* NULL if it is no GPU process */
	struct target_facts facts;
	struct hold_facts hold;
	pid_t online_pid; /* in its job */
	size_t ranks;
	bool has_connected_qps;
};

struct system_info {
	const struct doctor_request *request;
	bool is_live;
	const struct snapshot *snapshot; /* NULL if there is no KFD */
	struct error snapshot_problem;
	struct access_info access;
	struct kfd_driver_info driver;
	struct doorbell_info doorbells;
	struct target_process_info target;
};

struct system_info *system_info_gather(const struct doctor_request *request);
void system_info_free(struct system_info *info);

#endif
