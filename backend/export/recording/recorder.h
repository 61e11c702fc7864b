/* Appends snapshots to the file of --record, on a thread of its own: a disk can hang. */
#ifndef EXPORT_RECORDING_RECORDER_H
#define EXPORT_RECORDING_RECORDER_H

#include "snapshot/source.h"

struct recorder *recorder_open(const struct source_context *context, struct error *error);
/* Reports how writing goes. It has no close of its own. */
struct source *recorder_source(struct recorder *recorder);
/* Records the events that no snapshot took, and waits a little for the disk. */
void recorder_close(struct recorder *recorder);

/* These belong to the thread that samples. */
void recorder_add(struct recorder *recorder, const struct snapshot *snapshot);
/* Waits for what was added to be written, and says whether all ever added was. */
bool recorder_flush(struct recorder *recorder, struct error *error);

#endif
