#include "tools/capture/copier.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/files.h"
#include "node/kfd/debugfs.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/capture/debugfs_copy.h"

#define MISSING_FILE "missing.txt"

bool copier_open(struct capture_copier *copier, const struct capture_request *request,
		 struct error *error)
{
	*copier = (struct capture_copier){ .request = request, .missing_fd = -1 };
	if (!output_folder_open(&copier->output, request->folder, error))
		return false;
	copier->missing_fd = memfd_create(MISSING_FILE, MFD_CLOEXEC);
	return true;
}

bool copier_close(struct capture_copier *copier, struct error *error)
{
	if (copier->missing_count)
		output_folder_add_file(&copier->output, MISSING_FILE, copier->missing_fd);
	files_close(&copier->missing_fd);
	output_folder_close(&copier->output);
	if (copier->output.failure.text[0])
		*error = copier->output.failure;
	return !copier->output.failure.text[0];
}

void copier_note_missing(struct capture_copier *copier, const char *format, ...)
{
	va_list arguments;
	char text[640];

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	copier->missing_count++;
	dprintf(copier->missing_fd, "%s\n", text);
	copier->request->warn(text);
}

void copier_for_each_match(struct capture_copier *copier, copier_visitor *visit, const char *format,
			   ...)
{
	char pattern[PATH_MAX];
	glob_t found = { 0 };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(pattern, sizeof(pattern), format, arguments);
	va_end(arguments);
	glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !copier->output.failure.text[0]; i++)
		visit(copier, found.gl_pathv[i]);
	globfree(&found);
}

static bool means_absent(int cause)
{
	return cause == ENOENT || cause == ENODEV || cause == ESRCH || cause == EINVAL ||
	       cause == ENODATA || cause == EOPNOTSUPP;
}

void copier_copy_file(struct capture_copier *copier, const char *path)
{
	char text[64 * KIB];
	ssize_t length = files_read(AT_FDCWD, text, sizeof(text), "%s", path);

	if (length < 0) {
		if (!means_absent(errno))
			copier_note_missing(copier, "%s: %s", path, strerror(errno));
		return;
	}
	if (length && text[length - 1] == '\n')
		text[length - 1] = '\0';
	output_folder_add_text(&copier->output, path, text);
}

/* By way of memory, so that a read that fails or hangs leaves no half of a file. */
void copier_copy_debugfs_file(struct capture_copier *copier, const char *name)
{
	int fd = memfd_create(name, MFD_CLOEXEC);
	struct read_status outcome;
	char path[PATH_MAX];

	if (debugfs_copy_file(copier->request->settings, name, fd, &outcome) < 0)
		copier_note_missing(copier, "%s: %s", name, outcome.reason);
	else
		output_folder_add_file(&copier->output,
				       text_format(path, sizeof(path), KFD_DEBUGFS "/%s", name),
				       fd);
	files_close(&fd);
}
