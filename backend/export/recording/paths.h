/* Where `serve` keeps its recording and its history, for those that write and that read them. */
#ifndef EXPORT_RECORDING_PATHS_H
#define EXPORT_RECORDING_PATHS_H

#include "qos/settings.h"

#define STATE_FOLDER "/var/lib/gputop-qos"
#define DEFAULT_RECORDING_PATH STATE_FOLDER "/recording.jsonl"

/* Returns the file of --history, or else one beside the recording. Release it with free(). */
char *paths_history(const struct settings *settings);

#endif
