#include "tools/capture/copier.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/kfd/debugfs.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tools/capture/debugfs_copy.h"

#define MISSING_FILE "missing.txt"

bool copier_open(struct capture_copier *copier, const struct capture_request *request,
		 struct error *error)
{
	*copier = (struct capture_copier){ .request = request };
	if (!output_folder_open(&copier->output, request->folder, error))
		return false;
	copier->notes = memory_require(open_memstream(&copier->notes_text, &copier->notes_length));
	return true;
}

bool copier_close(struct capture_copier *copier, struct error *error)
{
	if (fclose(copier->notes) != 0)
		memory_require(NULL);
	if (copier->missing_count)
		output_folder_add_text(&copier->output, MISSING_FILE, copier->notes_text);
	free(copier->notes_text);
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
	fprintf(copier->notes, "%s%s", copier->missing_count++ ? "\n" : "", text);
	copier->request->warn(text);
}

/* Returns whether @cause only says that a file has gone, or has no value on this hardware. */
static bool means_absent(int cause)
{
	return cause == ENOENT || cause == ENODEV || cause == ESRCH || cause == EINVAL ||
	       cause == ENODATA || cause == EOPNOTSUPP;
}

/* glob() passes no context to its error callback, so the copier waits here during the call. */
static struct capture_copier *globbing_copier;

/* glob() calls this for a folder that it cannot list. Returning 0 lets it go on with the rest. */
static int note_unlisted_folder(const char *path, int cause)
{
	if (!means_absent(cause) && cause != ENOTDIR)
		copier_note_missing(globbing_copier, "%s: %s", path, strerror(cause));
	return 0;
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
	globbing_copier = copier;
	int code = glob(pattern, GLOB_BRACE | GLOB_NOSORT, note_unlisted_folder, &found);

	globbing_copier = NULL;
	if (code != 0 && code != GLOB_NOMATCH)
		copier_note_missing(copier, "%s: %s", pattern,
				    strerror(code == GLOB_NOSPACE ? ENOMEM : EIO));
	for (size_t i = 0; i < found.gl_pathc && !copier->output.failure.text[0]; i++)
		visit(copier, found.gl_pathv[i]);
	globfree(&found);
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

/*
 * The file is first copied into memory, so that a read that fails or hangs leaves no partial file.
 */
void copier_copy_debugfs_file(struct capture_copier *copier, const char *name)
{
	struct read_status status;
	char path[PATH_MAX];
	int fd = debugfs_copy_file(copier->request->settings, name, NULL, &status);

	if (fd < 0)
		copier_note_missing(copier, "%s: %s", name, status.reason);
	else
		output_folder_add_file(&copier->output,
				       text_format(path, sizeof(path), KFD_DEBUGFS "/%s", name),
				       fd);
	files_close(&fd);
}
