/*
 * Keeps the history of `serve`: a summary of each minute, and each event as it comes. It decides
 * what is written when; line_queue.c does the writing on another thread. All these functions are
 * for the thread that samples, and only the close waits for the disk.
 */
#ifndef EXPORT_HISTORY_HISTORY_WRITER_H
#define EXPORT_HISTORY_HISTORY_WRITER_H

#include "snapshot/source.h"

/* It cannot fail: a file that cannot be written is reported, and tried again. */
struct history_writer *history_writer_open(const struct source_context *context);
/* Returns the source that says in each snapshot how writing goes. The close frees it. */
struct source *history_writer_source(struct history_writer *writer);
/* Writes the unfinished summary and the events that no snapshot took, which stay queued. */
void history_writer_close(struct history_writer *writer);

/* Adds a snapshot that has just been finished. */
void history_writer_add(struct history_writer *writer, const struct snapshot *snapshot);

#endif
