/*
 * Builds the last line of a recording. Holds end and events are raised while the program quits,
 * after its last sample; without this line a replay would end with those jobs still held.
 */
#ifndef EXPORT_RECORDING_FINAL_SNAPSHOT_H
#define EXPORT_RECORDING_FINAL_SNAPSHOT_H

#include "snapshot/source.h"

/*
 * Returns a copy of @last that has the events that are still queued, and lacks the holds that have
 * ended. Returns NULL if no event is queued.
 */
const struct snapshot *final_snapshot_build(const struct snapshot *last,
					    const struct source_context *context);

#endif
