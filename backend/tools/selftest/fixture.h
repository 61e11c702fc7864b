/* Two throwaway GPU processes, and a claim on one of them, driven one step at a time. */
#ifndef TOOLS_SELFTEST_FIXTURE_H
#define TOOLS_SELFTEST_FIXTURE_H

#include "hold/client/holders.h"
#include "latency/store/histogram.h"
#include "qos/gpu.h"
#include "qos/process_id.h"
#include "qos/settings.h"
#include "tools/doctor/finding.h"
#include "tools/kmt/kmt_client.h"

struct selftest_fixture {
	const struct settings *settings;
	const struct gpu *gpu;
	int root_fd;
	struct loop *loop;
	struct holders *holders;
	struct error error; /* of the call that last returned false */

	struct child target, bystander;
	struct process_id own_id, target_id;
	bool has_sdma_queue; /* the bystander */

	uint64_t claim; /* 0 if there is none */
	bool has_event;
	struct holders_event event;

	struct histogram suspend_ms, resume_ms, suspend_call_ms, resume_call_ms;
	struct histogram quiet_gap_ms, toggled_gap_ms;
};

struct selftest_step {
	const char *name;
	struct finding (*take)(struct selftest_fixture *fixture);
};

void fixture_open(struct selftest_fixture *fixture, const struct settings *settings,
		  const struct gpu *gpu);
/* Leaves no process, hold or file behind. */
void fixture_close(struct selftest_fixture *fixture);

/* Starts both processes, and returns once their queues run. */
bool fixture_start_processes(struct selftest_fixture *fixture);
bool fixture_read_progress(struct selftest_fixture *fixture, struct child *helper,
			   struct kmt_progress *progress);
/*
 * Waits until it completes packets that were submitted after this call began. The holders' client
 * rests meanwhile, so no repair of its own can be the cause.
 */
bool fixture_wait_for_progress(struct selftest_fixture *fixture, struct child *helper);
void fixture_run_loop_for(struct selftest_fixture *fixture, int64_t duration_ns);

/* Attaches a holder to the target, and suspends nothing. */
bool fixture_attach(struct selftest_fixture *fixture);
bool fixture_toggle(struct selftest_fixture *fixture, bool suspend);
/* Waits for the claim to end by itself. */
bool fixture_wait_for_claim_end(struct selftest_fixture *fixture);

/* A failure with the trial's error as its text. */
struct finding fixture_failure(const struct selftest_fixture *fixture);

#endif
