/* The steps of a selftest, in the order in which they are taken. */
#ifndef TOOLS_SELFTEST_STEPS_H
#define TOOLS_SELFTEST_STEPS_H

#include <signal.h>

#include "tools/selftest/fixture.h"

/* Set by a signal; a long step then returns early. */
extern volatile sig_atomic_t selftest_is_interrupted;

struct finding hold_checks_queue(struct selftest_fixture *fixture);
struct finding driver_checks_ptrace_rule(struct selftest_fixture *fixture);
struct finding driver_checks_mqds(struct selftest_fixture *fixture);
struct finding driver_checks_over_read(struct selftest_fixture *fixture);
struct finding driver_checks_occupancy(struct selftest_fixture *fixture);
struct finding hold_checks_attach(struct selftest_fixture *fixture);
struct finding hold_checks_stopped(struct selftest_fixture *fixture);
struct finding hold_checks_resumed(struct selftest_fixture *fixture);
struct finding timing_toggle(struct selftest_fixture *fixture);
struct finding timing_suspend(struct selftest_fixture *fixture);
struct finding timing_resume(struct selftest_fixture *fixture);
struct finding timing_bystander(struct selftest_fixture *fixture);
struct finding hold_checks_holder_killed(struct selftest_fixture *fixture);
struct finding hold_checks_exit(struct selftest_fixture *fixture);

#endif
