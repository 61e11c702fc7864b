#include "export/recording/paths.h"

#include <stdio.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define HISTORY_NAME "history.jsonl"

char *paths_history(const struct settings *settings)
{
	const char *recording = settings->record ? settings->record : DEFAULT_RECORDING_PATH;
	const char *slash = strrchr(recording, '/'), *name = slash ? slash + 1 : recording;
	char *path;

	if (settings->history)
		return memory_copy_text(settings->history);
	/* A recording may have had the history's name since before there was a history. */
	if (asprintf(&path, "%.*s%s" HISTORY_NAME, (int)(name - recording), recording,
		     text_equal(name, HISTORY_NAME) ? "serve-" : "") < 0)
		path = NULL;
	return memory_require(path);
}
