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

/* Returns whether a recorded snapshot is such a last line, and so measured nothing. */
bool final_snapshot_is_one(const struct snapshot *snapshot);
/* Returns a copy of @last, the line before @final, that has the time and the events of @final. */
const struct snapshot *final_snapshot_restore(const struct snapshot *final,
					      const struct snapshot *last);

#endif
