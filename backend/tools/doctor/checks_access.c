/*
 * The checks of `doctor` on whether this program, as it was started, may suspend a job. That takes
 * root, the host's pid namespace, the right to trace (a holder attaches as a debugger), and a
 * usable holder program.
 */
#include <inttypes.h>

#include "tools/doctor/checks.h"

/* At this value of kernel.yama.ptrace_scope, nobody may trace. */
#define YAMA_NO_ATTACH 3

/* This uses the check that `suspend` makes, so that a failure is in the same words. */
static struct finding run_caller_preflight(struct caller_facts facts, const char *text_if_ok)
{
	struct error error;

	if (!preflight_check_caller(&facts, &error))
		return finding_format(CHECK_FAILED, "%s", error.text);
	return finding_format(CHECK_OK, "%s", text_if_ok);
}

static struct finding check_root(const struct system_info *info)
{
	return run_caller_preflight((struct caller_facts){ .lacks_root = !info->access.is_root },
				    "running as root");
}

static struct finding check_namespace(const struct system_info *info)
{
	struct caller_facts facts = { .in_other_namespace = !info->access.in_host_pid_namespace };

	return run_caller_preflight(facts, "the host's, whose pids KFD uses");
}

static struct finding check_ptrace(const struct system_info *info)
{
	const struct access_info *access = &info->access;

	if (access->yama_scope.value >= YAMA_NO_ATTACH)
		return finding_format(
			CHECK_FAILED,
			"kernel.yama.ptrace_scope is 3, which forbids tracing even to root; "
			"set it to 2 or less in /etc/sysctl.d, and reboot");
	if (!access->may_ptrace.known)
		return finding_format(CHECK_UNKNOWN,
				      "our capabilities are not to be seen; mount /proc");
	if (!access->may_ptrace.value)
		return finding_format(CHECK_FAILED, "we lack CAP_SYS_PTRACE; %s",
				      access->is_root
					      ? "add it, with --cap-add SYS_PTRACE or in the "
						"unit's CapabilityBoundingSet"
					      : "run with sudo");
	if (!access->yama_scope.known)
		return finding_format(CHECK_OK, "CAP_SYS_PTRACE, and no Yama");
	return finding_format(CHECK_OK, "CAP_SYS_PTRACE, and Yama's scope is %" PRId64,
			      access->yama_scope.value);
}

static struct finding check_security_module(const struct system_info *info)
{
	const struct access_info *access = &info->access;

	if (access->selinux_enforces && access->selinux_denies_ptrace)
		return finding_format(CHECK_FAILED,
				      "SELinux's deny_ptrace is on; run `setsebool -P "
				      "deny_ptrace off`");
	if (access->apparmor_profile[0])
		return finding_format(
			CHECK_WARNING,
			"AppArmor confines us to %s, which may forbid tracing jobs; run on "
			"the host, or with --security-opt apparmor=unconfined",
			access->apparmor_profile);
	return finding_format(CHECK_OK, "%s",
			      access->selinux_enforces
				      ? "SELinux enforces, with deny_ptrace off"
				      : "neither SELinux nor AppArmor confines us");
}

static struct finding check_holder(const struct system_info *info)
{
	const struct access_info *access = &info->access;

	if (access->holder_problem.text[0])
		return finding_format(CHECK_FAILED, "%s", access->holder_problem.text);
	if (access->holder_is_world_writable)
		return finding_format(CHECK_WARNING,
				      "anyone can rewrite %s, which runs as root; chmod o-w it",
				      access->holder_path);
	return finding_format(CHECK_OK, "%s", access->holder_path);
}

static struct finding check_signals(const struct system_info *info)
{
	const struct access_info *access = &info->access;

	if (!access->is_root)
		return finding_format(CHECK_UNKNOWN,
				      "only root may watch a job's signals; run with sudo");
	if (access->signal_watch_problem.text[0])
		return finding_format(CHECK_WARNING,
				      "a held job that is told to end may wait until the hold's "
				      "limit, and --release-on has no effect, because %s",
				      access->signal_watch_problem.text);
	return finding_format(CHECK_OK, "a hold ends when its job is told to end");
}

static struct finding check_config(const struct system_info *info)
{
	const char *path = info->request->config_path;

	if (info->request->config_problem)
		return finding_format(CHECK_FAILED, "%s", info->request->config_problem);
	if (info->request->settings->readonly)
		return finding_format(
			CHECK_WARNING,
			"readonly is set, so every action is refused; unset it to suspend");
	return finding_format(CHECK_OK, "%s", path ?: "no file, so the defaults apply");
}

static struct finding check_roles(const struct system_info *info)
{
	const struct roles_info *roles = &info->roles;

	if (roles->problem.text[0])
		return finding_format(CHECK_FAILED, "%s", roles->problem.text);
	if (roles->imitation)
		return finding_format(CHECK_WARNING, "online = %s can be imitated: %s",
				      roles->imitable_match, roles->imitation);
	return finding_format(CHECK_OK, "%s",
			      roles->has_online_match ? "no online match is open to every user"
						      : "there is no online match");
}

static struct finding check_matches(const struct system_info *info)
{
	if (info->roles.unfit_match.text[0])
		return finding_format(CHECK_WARNING, "%s", info->roles.unfit_match.text);
	return finding_format(CHECK_OK, "found none that fits no process");
}

const struct doctor_check checks_access[] = {
	{ "root", check_root, NEEDS_LIVE },
	{ "pid-namespace", check_namespace, NEEDS_LIVE },
	{ "ptrace", check_ptrace, NEEDS_LIVE },
	{ "security-module", check_security_module, NEEDS_LIVE },
	{ "holder", check_holder, NEEDS_LIVE },
	{ "signals", check_signals, NEEDS_LIVE },
	{ "config", check_config, 0 },
	{ "roles", check_roles, NEEDS_LIVE },
	{ "matches", check_matches, NEEDS_GPUS },
	{ 0 },
};
