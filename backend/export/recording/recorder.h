/*
 * Appends each snapshot to the file of --record, as a line of JSON. A disk can hang, so a worker
 * does the writing; if it falls far behind, snapshots are dropped and the operator is told. All
 * these functions are for the thread that samples.
 */
#ifndef EXPORT_RECORDING_RECORDER_H
#define EXPORT_RECORDING_RECORDER_H

#include "snapshot/source.h"

/*
 * Fails if the file of --record cannot be opened. If the configuration file named it, the program
 * goes on without a recording, and under retries_recording it keeps trying.
 */
struct recorder *recorder_open(const struct source_context *context, struct error *error);
/* Returns the source that says in each snapshot how writing goes. recorder_close() frees it. */
struct source *recorder_source(struct recorder *recorder);
/* Records the events that no snapshot took, and waits a little for the disk. */
void recorder_close(struct recorder *recorder);

/* Queues @snapshot for writing, and never waits. */
void recorder_add(struct recorder *recorder, const struct snapshot *snapshot);
/* Waits for what was added to be written, and says whether all ever added was. */
bool recorder_flush(struct recorder *recorder, struct error *error);

#endif
