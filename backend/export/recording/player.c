/*
 * Decides which snapshot of a recording is due when, through pauses, steps and jumps; see
 * qos/player.h. file_reader.c finds and parses the lines.
 */
#include "qos/player.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "export/recording/file_reader.h"
#include "export/recording/final_snapshot.h"
#include "qos/clock.h"
#include "qos/memory.h"

/* A jump first plays up to this many lines, or bytes, before its target, to fill the charts. */
#define LEAD_IN_LINES 90
#define LEAD_IN_BYTES (16 << 20)
/* Where recording stopped for a while, play waits no longer than this. */
#define LONGEST_GAP_MS (5 * MS_PER_S)

struct player {
	struct file_reader reader;
	struct player_status status;
	struct recorded_line next; /* read ahead; its snapshot is NULL at the end */
	/* These are the offsets and the recorded time of the line that was returned last. */
	int64_t shown_start, shown_end, shown_ms;
	int64_t shown_ns;    /* when it was returned */
	int64_t due_through; /* lines that start up to this offset are due at once */
};

static void load_next(struct player *player, int64_t offset)
{
	snapshot_release(player->next.snapshot);
	player->next = file_reader_next(&player->reader, offset);
	player->status.damaged_lines += player->next.damaged_lines;
}

static int64_t release_and_get_time(struct recorded_line line)
{
	int64_t time_ms = line.snapshot ? line.snapshot->time_ms : 0;

	snapshot_release(line.snapshot);
	return time_ms;
}

struct player *player_open(const char *path, struct error *error)
{
	int fd = files_open(AT_FDCWD, "%s", path);
	struct file_reader reader;

	if (fd < 0)
		error_set(error, STATUS_FAILED, "%s; check its path and permissions",
			  strerror(errno));
	if (fd < 0 || !file_reader_open(&reader, fd, error)) {
		error_prefix(error, "cannot replay %s", path);
		return NULL;
	}
	struct player *player = memory_alloc(1, sizeof(*player));

	player->reader = reader;
	player->status.last_ms =
		release_and_get_time(file_reader_previous(&player->reader, reader.size));
	load_next(player, 0);
	player->status.first_ms = player->next.snapshot ? player->next.snapshot->time_ms : 0;
	player->due_through = player->next.start;
	return player;
}

void player_close(struct player *player)
{
	snapshot_release(player->next.snapshot);
	file_reader_close(&player->reader);
	free(player);
}

int64_t player_due_ns(const struct player *player)
{
	if (player->next.snapshot && player->next.start <= player->due_through)
		return 0;
	if (!player->next.snapshot || player->status.is_paused)
		return TIME_NEVER;
	int64_t gap_ms = MAX(player->next.snapshot->time_ms - player->shown_ms, 0);

	return player->shown_ns + MIN(gap_ms, LONGEST_GAP_MS) * NS_PER_MS;
}

const struct snapshot *player_next(struct player *player, int64_t now_ns)
{
	if (!player->next.snapshot || now_ns < player_due_ns(player))
		return NULL;
	const struct snapshot *snapshot = snapshot_retain(player->next.snapshot);

	player->shown_start = player->next.start;
	player->shown_end = player->next.end;
	player->shown_ms = snapshot->time_ms;
	player->shown_ns = now_ns == TIME_NEVER ? 0 : now_ns;
	load_next(player, player->next.end);
	return snapshot;
}

const struct snapshot *player_next_measured(struct player *player, int64_t now_ns)
{
	const struct snapshot *snapshot = player_next(player, now_ns);

	if (!snapshot || !final_snapshot_is_one(snapshot))
		return snapshot;
	const struct snapshot *last =
		file_reader_previous(&player->reader, player->shown_start).snapshot;

	if (!last)
		return snapshot;
	const struct snapshot *restored = final_snapshot_restore(snapshot, last);

	snapshot_release(snapshot);
	snapshot_release(last);
	return restored;
}

struct player_status player_status(const struct player *player)
{
	struct player_status status = player->status;

	status.is_at_end = !player->next.snapshot;
	status.damage = player->reader.damage.text;
	return status;
}

void player_pause(struct player *player, bool paused)
{
	player->status.is_paused = paused;
}

static void jump_to(struct player *player, struct recorded_line target)
{
	int64_t from = target.start;

	if (!target.snapshot)
		return;
	snapshot_release(target.snapshot);
	for (int lines = 0; lines < LEAD_IN_LINES && target.start - from < LEAD_IN_BYTES; lines++)
		from = file_reader_previous_offset(&player->reader, from);
	player->status.jumps++;
	player->status.damaged_lines = 0;
	player->due_through = target.start;
	load_next(player, from);
}

void player_step(struct player *player, bool forward)
{
	player->status.is_paused = true;
	if (forward)
		player->due_through = MAX(player->due_through, player->next.start);
	else
		jump_to(player, file_reader_previous(&player->reader, player->shown_start));
}

void player_seek(struct player *player, int64_t time_ms)
{
	struct recorded_line target =
		file_reader_next(&player->reader, file_reader_find_time(&player->reader, time_ms));

	jump_to(player, target.snapshot
				? target
				: file_reader_previous(&player->reader, player->reader.size));
}

enum player_search player_seek_event(struct player *player, bool forward)
{
	bool gave_up;
	struct recorded_line target = file_reader_find_event(
		&player->reader, forward ? player->shown_end : player->shown_start, forward,
		&gave_up);

	if (!target.snapshot)
		return PLAYER_FOUND_NONE;
	player->status.is_paused = true;
	jump_to(player, target);
	return gave_up ? PLAYER_GAVE_UP : PLAYER_FOUND;
}
