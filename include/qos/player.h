/*
 * Plays a recording for --replay, at the pace at which it was made. The console and `snapshot` get
 * their snapshots from it in place of a monitor. It has no thread: the caller asks for each
 * snapshot when it is due.
 */
#ifndef QOS_PLAYER_H
#define QOS_PLAYER_H

#include "qos/snapshot.h"

struct player_status {
	bool is_paused, is_at_end;
	int64_t first_ms, last_ms; /* the times that the recording covers */
	size_t damaged_lines;	   /* passed over so far */
	const char *damage;	   /* what was wrong with the last of them */
	/* This rises with each jump, after which the caller should clear its charts. */
	unsigned jumps;
};

struct player *player_open(const char *path, struct error *error);
void player_close(struct player *player);

/* Returns when player_next() will have a snapshot: 0 for at once, or TIME_NEVER. */
int64_t player_due_ns(const struct player *player);
/*
 * Returns the snapshot that is due, for the caller to release, or NULL. With TIME_NEVER for
 * @now_ns it returns the next one, due or not.
 */
const struct snapshot *player_next(struct player *player, int64_t now_ns);
/*
 * Does the same for the screen. The line that a program writes as it quits measures nothing, so in
 * its place this returns the snapshot before it, with that line's time and events.
 */
const struct snapshot *player_next_measured(struct player *player, int64_t now_ns);

struct player_status player_status(const struct player *player);

void player_pause(struct player *player, bool paused);
/* Pauses on the next snapshot, or the one before. */
void player_step(struct player *player, bool forward);
/*
 * Jumps to the first snapshot at or after @time_ms. Those just before it are due at once, so that
 * the charts fill.
 */
void player_seek(struct player *player, int64_t time_ms);

enum player_search {
	PLAYER_FOUND,
	PLAYER_FOUND_NONE, /* the position is unchanged */
	PLAYER_GAVE_UP,	   /* the search took too long; the position is where it got to */
};

/* Pauses on the next snapshot with an event that is not routine, or on the one before. */
enum player_search player_seek_event(struct player *player, bool forward);

#endif
