#include "helpers/hold/ptrace_rule.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "hold/protocol/hold_socket.h"

#define PATH_BYTES 128

/* The module's folder in sysfs gets a new inode number each time that it is loaded. */
static const char *format_marker_path(char path[PATH_BYTES])
{
	struct stat module = { 0 };

	stat("/sys/module/amdgpu", &module);
	snprintf(path, PATH_BYTES, CONTROL_FOLDER "/needs-tracer.%llu",
		 (unsigned long long)module.st_ino);
	return path;
}

bool ptrace_rule_is_known_older(void)
{
	char path[PATH_BYTES];

	return access(format_marker_path(path), F_OK) == 0;
}

void ptrace_rule_remember_older(void)
{
	char path[PATH_BYTES];
	int fd = open(format_marker_path(path), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	files_close(&fd);
}
