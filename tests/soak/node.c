#include "node.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

#define HARDWARE "/sys/kernel/debug/kfd-rig"
#define KNOBS "/sys/module/amdgpu/parameters"
#define STATUS_NOT_RUN 127
#define UNLISTED_POLL_US 2000
#define CLONE3 435
#define FOLDER_DEPTH 4

/* The start of the kernel's struct clone_args, which old headers lack. */
struct clone_request {
	uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls;
	uint64_t pids, pid_count;
};

static int root_fd(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fd;
}

static _Noreturn void exec_in_new_session(char *const *arguments, const char *input,
					  const char *output, const char *errors)
{
	const char *paths[] = { input, output, errors };

	setsid();
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (dup2(open(paths[fd], O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600), fd) < 0)
			_exit(STATUS_NOT_RUN);
	execvp(arguments[0], arguments);
	_exit(STATUS_NOT_RUN);
}

static struct soak_child start(char *const *arguments, const char *input, const char *output,
			       const char *errors)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "starting %s", arguments[0]);
	if (!pid)
		exec_in_new_session(arguments, input, output, errors);
	return (struct soak_child){ .pid = pid };
}

struct soak_child node_start(char *const *arguments, const char *output, const char *errors)
{
	return start(arguments, "/dev/null", output, errors);
}

struct soak_child node_start_on_terminal(char *const *arguments, int *terminal_fd)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	int fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	const char *path = fd < 0 || unlockpt(fd) ? NULL : ptsname(fd);

	if (!path || ioctl(fd, TIOCSWINSZ, &size))
		err(EXIT_FAILURE, "opening a terminal");
	*terminal_fd = fd;
	return start(arguments, path, path, path);
}

/*
 * KFD lists a process for a moment after it has been reaped, and warns if the pid's next owner
 * opens /dev/kfd in that time. A real node goes through all its other pids first.
 */
static void wait_until_unlisted(pid_t pid)
{
	while (pid && node_is_listed_by_driver(pid))
		usleep(UNLISTED_POLL_US);
}

struct soak_child node_start_bystander(unsigned gpu, pid_t pid)
{
	struct clone_request request = { .exit_signal = SIGCHLD,
					 .pids = pid ? (uintptr_t)&pid : 0,
					 .pid_count = pid != 0 };
	char index[16];
	char *arguments[] = { "gpu-job", "--name", NODE_BYSTANDER, "--gpus", index, "--depth",
			      "0",	 NULL };
	long child;

	snprintf(index, sizeof(index), "%u", gpu);
	child = syscall(CLONE3, &request, sizeof(request));
	if (!child) {
		wait_until_unlisted(pid);
		exec_in_new_session(arguments, "/dev/null", "/dev/null", "/dev/null");
	}
	return (struct soak_child){ .pid = child < 0 ? 0 : (pid_t)child };
}

bool node_has_ended(struct soak_child *child)
{
	if (child->pid && !child->has_ended)
		child->has_ended = waitpid(child->pid, &child->status, WNOHANG) == child->pid;
	return !child->pid || child->has_ended;
}

bool node_signal(struct soak_child *child, int signal)
{
	return !node_has_ended(child) && kill(child->pid, signal) == 0;
}

void node_discard(struct soak_child *child)
{
	bool is_traced = !node_has_ended(child) && node_tracer(child->pid);

	/* Once it has been reaped, its pid is safe to use only while no process has it. */
	if (child->pid && (!child->has_ended || !node_identify(child->pid).start_time))
		kill(-child->pid, SIGKILL);
	if (node_signal(child, SIGKILL) && !is_traced)
		waitpid(child->pid, &child->status, 0);
	child->has_ended = true;
}

bool node_read_stat(pid_t pid, struct procfs_stat *stat)
{
	return procfs_read_stat(root_fd(), pid, stat);
}

pid_t node_tracer(pid_t pid)
{
	uint64_t tracer;

	return procfs_read_status(root_fd(), pid, "TracerPid", 10, &tracer) ? (pid_t)tracer : 0;
}

struct process_id node_identify(pid_t pid)
{
	struct procfs_stat stat;

	if (!node_read_stat(pid, &stat) || stat.state == 'Z')
		return (struct process_id){ .pid = pid };
	return stat.id;
}

struct process_id node_first_child(pid_t pid)
{
	char children[64] = "";

	files_read(AT_FDCWD, children, sizeof(children), "/proc/%d/task/%d/children", pid, pid);
	return node_identify((pid_t)strtol(children, NULL, 10));
}

bool node_is_alive(struct process_id id)
{
	return id.start_time && process_id_equal(node_identify(id.pid), id);
}

bool node_signal_process(struct process_id id, int signal)
{
	return node_is_alive(id) && kill(id.pid, signal) == 0;
}

void node_print_stacks(pid_t pid)
{
	DIR *threads = files_open_folder(AT_FDCWD, "/proc/%d/task", pid);
	char stack[4096];
	uint32_t thread;

	if (!threads)
		return;
	while (files_next_numbered(threads, &thread))
		if (files_read(dirfd(threads), stack, sizeof(stack), "%u/stack", thread) > 0)
			printf("thread %u of %d:\n%s", thread, pid, stack);
	closedir(threads);
}

void node_print_gpu_users(unsigned gpu)
{
	DIR *processes = files_open_folder(AT_FDCWD, NODE_KFD_PROCESSES);
	char text[16384];
	uint32_t pid;

	if (files_read(AT_FDCWD, text, sizeof(text), HARDWARE "/gpu%u/queues", gpu) >= 0)
		printf("queues on GPU %u:\n%s", gpu, text);
	if (!processes)
		return;
	while (files_next_numbered(processes, &pid)) {
		struct procfs_stat stat = { .state = '?' };

		node_read_stat((pid_t)pid, &stat);
		printf("KFD process %u: %s, state %c\n", pid, stat.name, stat.state);
	}
	closedir(processes);
}

struct node_kind node_find_kind(void)
{
	char model[32], release[64];

	if (files_read(AT_FDCWD, model, sizeof(model), KNOBS "/rig_model") < 0 ||
	    files_read(AT_FDCWD, release, sizeof(release), "/proc/sys/kernel/osrelease") < 0)
		err(EXIT_FAILURE, "reading the guest's GPU model and kernel");
	return (struct node_kind){ .is_gfx11 = strcmp(model, "gfx1100\n") == 0,
				   .has_secondary_contexts = strtol(release, NULL, 10) >= 7 };
}

unsigned node_gpu_count(void)
{
	DIR *gpus = files_open_folder(AT_FDCWD, HARDWARE);
	unsigned count = 0;

	if (!gpus)
		return 0;
	for (const struct dirent *entry; (entry = readdir(gpus));)
		count += entry->d_name[0] != '.';
	closedir(gpus);
	return count;
}

bool node_is_listed_by_driver(pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), NODE_KFD_PROCESSES "/%d", pid);
	return access(path, F_OK) == 0;
}

unsigned node_queues(pid_t pid)
{
	DIR *queues = files_open_folder(AT_FDCWD, NODE_KFD_PROCESSES "/%d/queues", pid);
	unsigned count = 0;
	uint32_t id;

	if (!queues)
		return 0;
	while (files_next_numbered(queues, &id))
		count++;
	closedir(queues);
	return count;
}

unsigned node_mapped_queues(unsigned gpu, pid_t pid)
{
	char text[16384], owner[32];
	unsigned count = 0;

	if (files_read(AT_FDCWD, text, sizeof(text), HARDWARE "/gpu%u/queues", gpu) < 0)
		err(EXIT_FAILURE, "reading GPU %u's queues", gpu);
	snprintf(owner, sizeof(owner), "pid=%d ", pid);
	for (const char *at = text; (at = strstr(at, owner)); at++)
		count++;
	return count;
}

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *place)
{
	(void)stat, (void)type, (void)place;
	remove(path);
	return 0;
}

void node_remove_folder(const char *path)
{
	nftw(path, remove_entry, FOLDER_DEPTH, FTW_DEPTH | FTW_PHYS);
}

bool node_set_knob(const char *name, long value)
{
	char path[128];
	bool accepted;
	int fd;

	snprintf(path, sizeof(path), KNOBS "/%s", name);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	accepted = dprintf(fd, "%ld", value) > 0;
	close(fd);
	return accepted;
}

void node_set_ptrace_rule(bool is_strict)
{
	glob_t notes;

	node_set_knob("rig_strict_ptrace", is_strict);
	if (glob(NODE_CONTROL_FOLDER "/needs-tracer.*", 0, NULL, &notes))
		return;
	for (size_t i = 0; i < notes.gl_pathc; i++)
		unlink(notes.gl_pathv[i]);
	globfree(&notes);
}
