#include "helpers/hold/own_cgroup.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/supervisor.h"

#define CGROUPS "/sys/fs/cgroup"

/* The kernel takes a @pid of 0 to mean the writer. */
static void move_process(const char *procs_path, pid_t pid)
{
	int fd = open(procs_path, O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		dprintf(fd, "%d\n", pid);
	files_close(&fd);
}

void own_cgroup_leave_freezer(void)
{
	move_process(CGROUPS "/freezer/cgroup.procs", 0);
}

static void move_with_supervisor(const char *procs_path)
{
	pid_t supervisor = supervisor_pid();

	if (supervisor)
		move_process(procs_path, supervisor);
	move_process(procs_path, 0);
}

void own_cgroup_leave_all(void)
{
	glob_t hierarchies;

	/* Cgroup v2 is mounted on the folder itself. With v1, each controller is in it. */
	if (access(CGROUPS "/cgroup.procs", F_OK) == 0) {
		move_with_supervisor(CGROUPS "/cgroup.procs");
		return;
	}
	if (glob(CGROUPS "/*/cgroup.procs", 0, NULL, &hierarchies) == 0)
		for (size_t i = 0; i < hierarchies.gl_pathc; i++)
			move_with_supervisor(hierarchies.gl_pathv[i]);
	globfree(&hierarchies);
}
