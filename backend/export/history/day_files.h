/*
 * The files of a history. PATH has the current day, and PATH.000001, PATH.000002 and so on have the
 * days before it. A day is 24 hours of summaries, whatever the calendar says, and files are deleted
 * by their number. So no jump of the clock can erase the history, or make it grow without bound.
 *
 * All of this can block, so history_writer.c does it on a worker.
 */
#ifndef EXPORT_HISTORY_DAY_FILES_H
#define EXPORT_HISTORY_DAY_FILES_H

#include "export/recording/file_writer.h"
#include "qos/settings.h"

struct day_files {
	struct file_writer output;
	int days;	    /* how many finished files are kept */
	bool has_measured;  /* `covered_ms` includes what earlier runs wrote */
	int64_t covered_ms; /* the time that the current file's summaries cover */
};

void day_files_init(struct day_files *files, const char *path, int days);
void day_files_release(struct day_files *files);

/* Appends a line that covers @duration_ms, either whole or not at all. */
bool day_files_append(struct day_files *files, const char *line, int64_t duration_ms,
		      struct error *error);
/* Waits until what was appended is on the disk. */
bool day_files_sync(struct day_files *files, struct error *error);

/* Returns the paths of the finished days, the oldest first. Release them with the next function. */
struct text_list day_files_list(const char *path);
void day_files_release_list(struct text_list *list);

#endif
