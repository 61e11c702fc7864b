/* The steps of a selftest, in the order in which they are taken. */
#ifndef TOOLS_SELFTEST_STEPS_H
#define TOOLS_SELFTEST_STEPS_H

#include <signal.h>

#include "tools/selftest/fixture.h"

/* Set by a signal; a long step then returns early. */
extern volatile sig_atomic_t selftest_is_interrupted;

struct finding proofs_queue(struct trial *trial);
struct finding gauges_ptrace_rule(struct trial *trial);
struct finding gauges_mqds(struct trial *trial);
struct finding gauges_over_read(struct trial *trial);
struct finding gauges_occupancy(struct trial *trial);
struct finding proofs_attach(struct trial *trial);
struct finding proofs_stopped(struct trial *trial);
struct finding proofs_resumed(struct trial *trial);
struct finding timing_toggle(struct trial *trial);
struct finding timing_suspend(struct trial *trial);
struct finding timing_resume(struct trial *trial);
struct finding timing_bystander(struct trial *trial);
struct finding proofs_holder_killed(struct trial *trial);
struct finding proofs_exit(struct trial *trial);

#endif
