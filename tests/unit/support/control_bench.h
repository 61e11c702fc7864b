/* The real control, on a made-up snapshot, a manual clock and the test's own holders. */
#ifndef SUPPORT_CONTROL_BENCH_H
#define SUPPORT_CONTROL_BENCH_H

#include "control/actions/control.h"
#include "support/manual_clock.h"

struct control_bench {
	struct manual_clock manual;
	struct settings settings;
	struct source_context context;
	struct loop *loop;
	struct hold_history *hold_history;
	struct control *control;
	struct snapshot *node; /* starts empty */
};

void control_bench_open(struct control_bench *bench, struct settings settings,
			struct holders *holders);
void control_bench_close(struct control_bench *bench);

/* Has control annotate the node, and then take it as the newest snapshot. */
void control_bench_observe(struct control_bench *bench);

#endif
