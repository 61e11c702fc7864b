/*
 * The steps of `selftest`. Each does one thing to the fixture, and returns one line of the report.
 * The table in selftest.c gives their order.
 */
#ifndef TOOLS_SELFTEST_STEPS_H
#define TOOLS_SELFTEST_STEPS_H

#include <signal.h>

#include "tools/selftest/fixture.h"

struct selftest_step {
	const char *name;
	struct finding (*run)(struct selftest_fixture *fixture);
};

/* A stop signal sets this. A long step then returns early. */
extern volatile sig_atomic_t selftest_is_interrupted;

/* Starts the target and the bystander, and checks that their queues run. */
struct finding hold_checks_queue(struct selftest_fixture *fixture);
/* Attaches a holder, and checks that the target still runs. */
struct finding hold_checks_attach(struct selftest_fixture *fixture);
/* Suspends the target, and checks that it completes nothing while the bystander runs. */
struct finding hold_checks_stopped(struct selftest_fixture *fixture);
/* Resumes the target, and checks that it runs again. */
struct finding hold_checks_resumed(struct selftest_fixture *fixture);
/* Kills the holder of the suspended target, and checks that the kernel resumes the target. */
struct finding hold_checks_holder_killed(struct selftest_fixture *fixture);
/* Checks that the target can shut down cleanly while it is suspended. */
struct finding hold_checks_exit(struct selftest_fixture *fixture);

/* Finds out whether the driver lets any process end a hold, or only the debugger. */
struct finding driver_checks_ptrace_rule(struct selftest_fixture *fixture);
/* Times a read of mqds, and lists the words of the target's descriptor that change under load. */
struct finding driver_checks_mqds(struct selftest_fixture *fixture);
/* Finds out whether the driver reads past an SDMA queue's descriptor when it prints mqds. */
struct finding driver_checks_over_read(struct selftest_fixture *fixture);
/* Times a read of the target's cu_occupancy file. */
struct finding driver_checks_occupancy(struct selftest_fixture *fixture);

/* Finds out whether the GPU moves a queue's read index when a kernel ends, later or earlier. */
struct finding read_index_check(struct selftest_fixture *fixture);
/* Words the result of that step. */
struct finding read_index_check_samples(const struct kmt_index_samples *samples);

/* Suspends and resumes the target many times, and records the times in the fixture. */
struct finding timing_toggle(struct selftest_fixture *fixture);
/* Reports how long those suspends took. */
struct finding timing_suspend(struct selftest_fixture *fixture);
/* Reports how long those resumes took. */
struct finding timing_resume(struct selftest_fixture *fixture);
/* Reports how long the bystander stalled, with and without toggling. */
struct finding timing_bystander(struct selftest_fixture *fixture);

#endif
