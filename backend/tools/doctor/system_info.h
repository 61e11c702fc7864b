/*
 * Everything that the checks of `doctor` look at. Gathering it is the only part of `doctor` that
 * reads the system. A `struct error` in here has an empty text if there was no problem.
 */
#ifndef TOOLS_DOCTOR_SYSTEM_INFO_H
#define TOOLS_DOCTOR_SYSTEM_INFO_H

#include "control/actions/preflight.h"
#include "qos/doctor.h"
#include "tools/kmt/protocol.h"
#include "tools/targets/target.h"

/* This is what we are allowed to do. It is gathered only on a live node. */
struct access_info {
	bool is_root, in_host_pid_namespace;
	struct opt_bool may_ptrace; /* CAP_SYS_PTRACE */
	struct opt_int yama_scope;
	bool selinux_enforces, selinux_denies_ptrace;
	char apparmor_profile[128]; /* empty unless one is enforced on us */
	struct error holder_problem, verbs_problem;
	struct error signal_watch_problem; /* why a holder could not see its job's signals */
	char holder_path[256];
	bool holder_is_world_writable;
};

/* This is what amdgpu's module parameters and the helper gputop-qos-kmt say. */
struct kfd_driver_info {
	struct opt_int sched_policy, cwsr_enable;
	bool has_kmt_info; /* `kmt` has at least the driver's version, despite any kmt_problem */
	struct kmt_info kmt;
	struct error kmt_problem;
};

/* This is the result of doorbells_find(). Each pid is 0 if there is no such process. */
struct doorbell_info {
	size_t mapped;	   /* pairs of a process and a GPU that have both queues and doorbells */
	pid_t unread_pid;  /* a process whose memory map could not be read */
	pid_t stuck_pid;   /* a process whose memory map hangs the reader */
	pid_t lacking_pid; /* a process with queues on lacking_gpu, but no doorbells there */
	int lacking_gpu;
};

/* This describes a process that `doctor TARGET` names. */
struct target_process_info {
	const struct process *process; /* NULL if it is not a GPU process */
	struct target_facts facts;
	struct hold_facts hold;
	pid_t online_pid; /* a process of the same job that has the online role, or 0 */
	size_t ranks;	  /* processes of the same job that have queues */
	bool has_connected_qps;
};

/* This is what the node's role rules show. */
struct roles_info {
	struct error problem; /* why the rules cannot be known */
	bool has_online_match;
	char imitable_match[100]; /* the first that any user can imitate */
	const char *imitation;	  /* how, as "cause; fix", or NULL if there is none */
	struct error unfit_match; /* the warning for a match that fits no GPU process */
};

struct system_info {
	const struct doctor_request *request;
	bool is_live;			 /* neither --demo nor --root */
	const struct snapshot *snapshot; /* NULL if there is no KFD */
	struct error snapshot_problem;
	struct access_info access;
	struct roles_info roles;
	struct kfd_driver_info driver;
	struct doorbell_info doorbells;
	struct found_jobs jobs; /* those that a MATCH fits */
	pid_t pid;		/* the process that `target` describes, or 0 */
	struct target_process_info target;
};

/*
 * Reads the system, which can block for seconds, and describes the first job of the target. It
 * fails if the target cannot be resolved. @request must outlive the result.
 */
struct system_info *system_info_gather(const struct doctor_request *request, struct error *error);
/* Makes info->target describe another process. */
void system_info_gather_target(struct system_info *info, pid_t pid);
void system_info_free(struct system_info *info);

#endif
