/* Answers requests while this program has the seat. It belongs to the control loop's thread. */
#ifndef CONTROL_ADMIN_ADMIN_SERVER_H
#define CONTROL_ADMIN_ADMIN_SERVER_H

#include "control/admin/governor_lock.h"
#include "control/governor/governor.h"

#define DESK_MAX_CALLERS 32

struct desk_caller {
	struct desk *desk;
	int fd; /* -1 for a free place */
};

struct desk {
	struct loop *loop;
	struct governor *governor;
	const struct snapshot *snapshot; /* the newest, or NULL */
	struct seat seat;
	struct loop_timer pause;
	struct desk_caller callers[DESK_MAX_CALLERS];
	size_t next_evicted;
};

void desk_init(struct desk *desk, struct loop *loop, struct governor *governor);
void desk_finish(struct desk *desk);

/* Takes the seat, unless it has it. */
bool desk_open(struct desk *desk, bool is_serve, struct error *error);
/* Leaves the seat. Those who are connected still get their answers. */
void desk_close(struct desk *desk);

#endif
