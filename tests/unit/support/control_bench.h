/*
 * A fixture that runs the real control code as a console would, but on a snapshot that the test
 * makes up, a clock that it sets, and holders that it supplies. The test's thread is the control
 * thread.
 */
#ifndef SUPPORT_CONTROL_BENCH_H
#define SUPPORT_CONTROL_BENCH_H

#include "control/actions/control.h"
#include "control/services/services.h"
#include "support/manual_clock.h"

struct control_bench {
	struct manual_clock manual;
	struct settings settings;
	struct source_context context;
	struct loop *loop;
	struct hold_history *hold_history;
	struct services *services;
	const struct input_name *inputs; /* the latency sources that the services are found with */
	size_t input_count;
	struct control *control;
	struct snapshot *node; /* the made-up snapshot, which starts empty */
};

void control_bench_open(struct control_bench *bench, struct settings settings,
			struct holders *holders);
void control_bench_close(struct control_bench *bench);

/* Runs what is posted to the loop, but no timer, until the planner has delivered every result. */
void control_bench_settle(struct control_bench *bench);

/* Adds roles and holds to `node`, and posts it to control as the newest snapshot. */
void control_bench_observe(struct control_bench *bench);

#endif
