#include "node/kfd/debugfs.h"

#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/text.h"

void debugfs_init(struct debugfs_file *file, const char *name, const struct source_context *context)
{
	*file = (struct debugfs_file){
		.name = name,
		.root_fd = -1,
		.is_live = context->is_live,
		.fd = -1,
	};
	debugfs_ensure_root(file, context->root_fd);
}

void debugfs_ensure_root(struct debugfs_file *file, int root_fd)
{
	files_ensure_dup(&file->root_fd, root_fd);
}

void debugfs_close(struct debugfs_file *file)
{
	files_close(&file->fd);
	files_close(&file->root_fd);
}

static const char *suggest_fix(const struct debugfs_file *file, int cause)
{
	struct statfs system;

	if (cause == EACCES || cause == EPERM)
		return geteuid() ? "run as root, with sudo"
				 : "a security module or kernel lockdown forbids it";
	if (!file->is_live)
		return "copy that file into the tree";
	if (cause != ENOENT)
		return "see dmesg";
	if (statfs("/sys/kernel/debug", &system) == 0 && system.f_type == DEBUGFS_MAGIC)
		return "load amdgpu, from a kernel built with CONFIG_DEBUG_FS";
	return "debugfs is not mounted: mount -t debugfs none /sys/kernel/debug";
}

static void record_failure(struct debugfs_file *file, int cause, struct read_status *status)
{
	if (cause == EFBIG)
		text_format(status->reason, sizeof(status->reason),
			    "%s is larger than the limit of %zu MiB", file->name,
			    LIMIT_DEBUGFS_BYTES / MIB);
	else
		text_format(status->reason, sizeof(status->reason),
			    "cannot read /" KFD_DEBUGFS "/%s: %s; %s", file->name, strerror(cause),
			    suggest_fix(file, cause));
	status->is_read = false;
	files_close(&file->fd);
}

bool debugfs_open(struct debugfs_file *file, struct read_status *status)
{
	struct statfs system;
	struct stat file_info;

	if (file->fd >= 0)
		return true;
	file->fd = files_open(file->root_fd, KFD_DEBUGFS "/%s", file->name);
	/* People also save the three dumps in a folder of their own. */
	if (file->fd < 0 && errno == ENOENT && !file->is_live)
		file->fd = files_open(file->root_fd, "%s", file->name);
	if (file->fd < 0 || fstat(file->fd, &file_info) != 0 || fstatfs(file->fd, &system) != 0)
		record_failure(file, errno, status);
	else if (file_info.st_size > (off_t)LIMIT_DEBUGFS_BYTES)
		record_failure(file, EFBIG, status);
	else
		file->is_kernels = file->is_live || system.f_type == DEBUGFS_MAGIC;
	return file->fd >= 0;
}

/* The kernel's file stays open: its buffer has grown to fit, which spares it repeated passes. */
void debugfs_read(struct debugfs_file *file, struct hexdump *dump, struct read_status *status)
{
	if (!debugfs_open(file, status))
		return;
	bool is_whole = lseek(file->fd, 0, SEEK_SET) == 0 &&
			lines_read(&dump->lines, file->fd, LIMIT_DEBUGFS_BYTES);
	int cause = errno;

	hexdump_end(dump);
	if (!is_whole) {
		record_failure(file, cause, status);
		return;
	}
	status->is_read = dump->has_heading || !dump->has_text;
	if (dump->problem[0])
		text_format(status->reason, sizeof(status->reason), "%s: %s; %s%s", file->name,
			    dump->problem,
			    status->is_read ? "showing what could be read"
					    : "nothing could be read",
			    file->is_kernels || dump->is_stopped ? "" : ", so copy the file again");
	if (!file->is_kernels)
		files_close(&file->fd);
}
