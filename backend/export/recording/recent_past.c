/* Reads a recording backwards from its end, on a worker, since a disk can hang; see its header. */
#include "qos/recent_past.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/files.h"
#include "base/worker.h"
#include "export/recording/file_reader.h"
#include "export/recording/final_snapshot.h"
#include "export/recording/paths.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The first screen waits for us, so reading stops at either limit, with the newest part done. */
#define MOST_BYTES ((int64_t)(32 * MIB))
#define READING_NS (NS_PER_S / 2)
/* This many are read however slowly, since a busy node is where the past matters most. */
#define FEWEST_SNAPSHOTS 10
#define TIMEOUT_NS (2 * NS_PER_S)

struct past_reading {
	char *path;
	bool is_demo;
	struct utsname system;
	int64_t since_ms,
		until_ms; /* `until_ms` falls to the time of each snapshot that is taken */
	int64_t bytes_left, deadline_ns;
	const struct snapshot **snapshots; /* the newest first */
	size_t count;
};

static bool is_wanted(const struct past_reading *reading, const struct snapshot *snapshot)
{
	return snapshot && snapshot->time_ms >= reading->since_ms &&
	       snapshot->time_ms <= reading->until_ms && snapshot->simulated == reading->is_demo &&
	       (reading->is_demo || text_equal(snapshot->host, reading->system.nodename));
}

/* Returns whether the file before this one may have more. */
static bool read_backwards(struct past_reading *reading, const char *suffix)
{
	int fd = files_open(AT_FDCWD, "%s%s", reading->path, suffix);
	struct file_reader reader;
	struct error ignored;

	if (fd < 0 || !file_reader_open(&reader, fd, &ignored))
		return true;
	int64_t offset = reader.size;

	while (offset > 0 && reading->bytes_left > 0 &&
	       (reading->count < FEWEST_SNAPSHOTS ||
		clock_now_ns(&system_clock) < reading->deadline_ns)) {
		struct recorded_line line = file_reader_previous(&reader, offset);

		if (!is_wanted(reading, line.snapshot)) {
			snapshot_release(line.snapshot);
			break;
		}
		*ARRAY_PUSH(reading->snapshots, reading->count) = line.snapshot;
		reading->until_ms = line.snapshot->time_ms;
		reading->bytes_left -= offset - line.start;
		offset = line.start;
	}
	file_reader_close(&reader);
	return offset == 0;
}

static void read_snapshots(void *state)
{
	if (read_backwards(state, ""))
		read_backwards(state, ".1");
}

static void release_reading(void *state)
{
	struct past_reading *reading = state;

	for_each(snapshot, reading->snapshots, reading->count)
		snapshot_release(*snapshot);
	free(reading->snapshots);
	free(reading->path);
	free(reading);
}

void recent_past_read(const struct settings *settings, int64_t since_ms,
		      void (*add)(void *context, const struct snapshot *snapshot), void *context)
{
	/* A recording that the command line names is the console's own, and not that of `serve`. */
	const char *configured = settings->record_is_configured ? settings->record : NULL;

	if (settings->root || (settings->demo && !configured))
		return;
	struct past_reading *reading = memory_alloc(1, sizeof(*reading));

	*reading = (struct past_reading){
		.path = memory_copy_text(configured ? configured : DEFAULT_RECORDING_PATH),
		.is_demo = settings->demo,
		.since_ms = since_ms,
		.until_ms = clock_wall_ms(&system_clock) + TIMEOUT_NS / NS_PER_MS,
		.bytes_left = MOST_BYTES,
		.deadline_ns = clock_now_ns(&system_clock) + READING_NS,
	};
	uname(&reading->system);
	if (!worker_run_for("recent-past", read_snapshots, release_reading, reading, TIMEOUT_NS))
		return;
	for (size_t i = reading->count; i-- > 0;)
		if (!final_snapshot_is_one(reading->snapshots[i]))
			add(context, reading->snapshots[i]);
	release_reading(reading);
}
