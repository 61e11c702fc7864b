#include "export/history/day_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "export/history/summary.h"
#include "qos/clock.h"
#include "qos/text.h"

#define DAY_MS (MS_PER_S * 24 * 3600)
#define NUMBER_DIGITS 6

void day_files_init(struct day_files *files, const char *path, int days)
{
	*files = (struct day_files){
		.output = { .path = memory_copy_text(path),
			    .noun = "history",
			    .line_start = HISTORY_LINE_START,
			    .fd = -1 },
		.days = days,
	};
}

void day_files_release(struct day_files *files)
{
	files_close(&files->output.fd);
	free(files->output.path);
}

static int compare_paths(const void *one, const void *other)
{
	return strverscmp(*(char *const *)one, *(char *const *)other);
}

/* Returns whether @name is @current with a day's number after it. */
static bool is_day_name(const char *name, const char *current)
{
	const char *suffix = text_after(name, current);

	return suffix && suffix[0] == '.' && strlen(suffix + 1) == NUMBER_DIGITS &&
	       strspn(suffix + 1, "0123456789") == NUMBER_DIGITS;
}

struct text_list day_files_list(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	int folder_length = (int)(name - path);
	DIR *folder = files_open_folder(AT_FDCWD, "%.*s.", folder_length, path);
	struct text_list list = { 0 };
	char day[PATH_MAX];

	if (!folder)
		return list;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!is_day_name(entry->d_name, name))
			continue;
		snprintf(day, sizeof(day), "%.*s%s", folder_length, path, entry->d_name);
		*ARRAY_PUSH(list.items, list.count) = memory_copy_text(day);
	}
	closedir(folder);
	array_sort(list.items, list.count, sizeof(char *), compare_paths);
	return list;
}

void day_files_release_list(struct text_list *list)
{
	for_each(path, list->items, list->count)
		free(*path);
	free(list->items);
}

/* As root we could delete anything that has such a name, so we look at its content first. */
static void delete_if_history(const char *path)
{
	char start[sizeof(HISTORY_LINE_START)];

	if (files_read(AT_FDCWD, start, sizeof(start), "%s", path) > 0 &&
	    text_equal(start, HISTORY_LINE_START))
		unlink(path);
}

static void delete_old_days(const struct day_files *files)
{
	struct text_list days = day_files_list(files->output.path);

	for_each(day, days.items, days.count - MIN(days.count, (size_t)files->days))
		delete_if_history(*day);
	day_files_release_list(&days);
}

static bool finish_day(struct day_files *files, struct error *error)
{
	struct text_list days = day_files_list(files->output.path);
	char finished[PATH_MAX + NUMBER_DIGITS + 1];
	uint64_t newest = 0;

	if (days.count)
		text_to_u64(strrchr(days.items[days.count - 1], '.') + 1, 10, &newest);
	day_files_release_list(&days);
	snprintf(finished, sizeof(finished), "%s.%0*d", files->output.path, NUMBER_DIGITS,
		 (int)newest + 1);
	if (!day_files_sync(files, error))
		return false;
	if (rename(files->output.path, finished) != 0 && errno != ENOENT)
		return error_set(error, STATUS_FAILED,
				 "cannot move a day of the history to %s: %s; clear the way",
				 finished, strerror(errno));
	files_close(&files->output.fd);
	files->covered_ms = 0;
	delete_old_days(files);
	return file_writer_open(&files->output, error);
}

static void add_covered_time(void *context, char *line, size_t length)
{
	struct summary summary = { 0 };
	struct error ignored;

	if (line && summary_from_json(&summary, line, length, &ignored))
		*(int64_t *)context += summary.duration_ms;
	summary_clear(&summary);
}

/* A restart goes on with the day that it finds, or else frequent restarts would never end it. */
static bool open_current_day(struct day_files *files, struct error *error)
{
	struct lines lines = { .handle = add_covered_time,
			       .context = &files->covered_ms,
			       .limit = LIMIT_HISTORY_DAY_BYTES };

	if (!file_writer_open(&files->output, error))
		return false;
	if (files->has_measured)
		return true;
	lines_read(&lines, files->output.fd, LIMIT_HISTORY_DAY_BYTES);
	lines_finish(&lines);
	files->has_measured = true;
	delete_old_days(files);
	return true;
}

bool day_files_append(struct day_files *files, const char *line, int64_t duration_ms,
		      struct error *error)
{
	struct file_writer *output = &files->output;

	if (output->fd < 0 && !open_current_day(files, error))
		return false;
	bool is_full = (size_t)output->size + strlen(line) + 2 > LIMIT_HISTORY_DAY_BYTES;

	if (output->size && (is_full || files->covered_ms >= DAY_MS) && !finish_day(files, error))
		return false;
	if (!file_writer_append(output, line, error)) {
		/* The line will be written again, so a part of it must not stay. */
		file_writer_remove_cut_line(output);
		return false;
	}
	files->covered_ms += duration_ms;
	return true;
}

bool day_files_sync(struct day_files *files, struct error *error)
{
	if (files->output.fd < 0 || fdatasync(files->output.fd) == 0)
		return true;
	return error_set(error, STATUS_FAILED, "cannot write to %s: %s; check its disk",
			 files->output.path, strerror(errno));
}
