/* Plays a recording at the pace at which it was made, in place of a monitor. */
#ifndef QOS_PLAYER_H
#define QOS_PLAYER_H

#include "qos/snapshot.h"

struct player_status {
	bool is_paused, is_at_end;
	int64_t first_ms, last_ms; /* the times that the recording covers */
	size_t damaged_lines;	   /* passed over so far */
	const char *damage;	   /* what was wrong with the last of them */
	/* Goes up when play jumps: what was taken before does not lead up to what comes next. */
	unsigned jumps;
};

struct player *player_open(const char *path, struct error *error);
void player_close(struct player *player);

/* When player_next() next has something: 0 for at once, or TIME_NEVER. */
int64_t player_due_ns(const struct player *player);
/* The snapshot that is due, or NULL. With TIME_NEVER for @now_ns, simply the next. */
const struct snapshot *player_next(struct player *player, int64_t now_ns);

struct player_status player_status(const struct player *player);

void player_pause(struct player *player, bool paused);
/* Pauses on the next snapshot, or the one before. */
void player_step(struct player *player, bool forward);
/* To the first snapshot from then on. Those just before it come at once, to fill the charts. */
void player_seek(struct player *player, int64_t time_ms);

enum player_search {
	PLAYER_FOUND,
	PLAYER_FOUND_NONE, /* and has not moved */
	PLAYER_GAVE_UP,	   /* and has moved to where the search got */
};

/* Pauses on the next snapshot with an event that is not routine, or on the one before. */
enum player_search player_seek_event(struct player *player, bool forward);

#endif
