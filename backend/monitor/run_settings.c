#include "monitor/run_settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/admin/admin.h"
#include "export/recording/paths.h"
#include "monitor/demo/demo.h"
#include "qos/memory.h"

#define DEFAULT_RECORD_LIMIT_MIB 256

static void add_default_recording(struct settings *settings)
{
	static char default_path[] = DEFAULT_RECORDING_PATH;

	if (!settings->record && !settings->demo && !settings->root && geteuid() == 0) {
		/* If this fails, the recorder reports that it cannot open the file. */
		mkdir(STATE_FOLDER, 0700);
		settings->record = default_path;
	}
	if (!settings->record_limit_mib)
		settings->record_limit_mib = DEFAULT_RECORD_LIMIT_MIB;
}

/* Only `serve` keeps a history. A capture does not belong in the one of this node. */
static void choose_history(struct settings *settings, bool is_serve, struct arena *arena)
{
	bool has_place = settings->history || settings->record;
	char *path = paths_history(settings);

	settings->history = NULL;
	if (is_serve && has_place && settings->history_days && !settings->root)
		settings->history =
			memcpy(arena_alloc(arena, strlen(path) + 1), path, strlen(path) + 1);
	free(path);
}

/*
 * A console and the daemon often share one configuration file. If both read a FIFO that it names,
 * each would get half of the lines, so the program that runs the governor keeps it.
 */
static void remove_fifos_of_governor_owner(struct settings *settings, struct arena *arena)
{
	struct text_list kept = { 0 };

	for_each(path, settings->latency.items, settings->latency.count)
		if (!admin_owner_reads_fifo(*path))
			*ARENA_PUSH(arena, kept.items, kept.count) = *path;
	settings->latency = kept;
}

const struct settings *run_settings_make(const struct settings *given,
					 const struct run_flags *flags, bool records_by_default,
					 struct arena *arena)
{
	struct settings *settings = arena_alloc(arena, sizeof(*settings));

	*settings = *given;
	if (records_by_default)
		add_default_recording(settings);
	choose_history(settings, records_by_default, arena);
	if (settings->demo)
		demo_extend_settings(settings, arena);
	if (flags->follows_governor && !settings->demo && !settings->root)
		remove_fifos_of_governor_owner(settings, arena);
	return settings;
}
