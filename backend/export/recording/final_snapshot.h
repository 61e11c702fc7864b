/* The last line of a recording, for what happens as the program quits and samples no more. */
#ifndef EXPORT_RECORDING_FINAL_SNAPSHOT_H
#define EXPORT_RECORDING_FINAL_SNAPSHOT_H

#include "snapshot/source.h"

/* @last again, with the events that still wait and less the holds that ended. NULL if none. */
const struct snapshot *final_snapshot_build(const struct snapshot *last,
					    const struct source_context *context);

#endif
