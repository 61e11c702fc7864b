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

struct trial {
	const struct settings *settings;
	const struct gpu *gpu;
	int root_fd;
	struct loop *loop;
	struct holders *holders;
	struct error error; /* of the call that last returned false */

	struct envoy target, bystander;
	struct process_id own_id, target_id;
	bool has_sdma_queue; /* the bystander */

	uint64_t claim; /* 0 if there is none */
	bool has_event;
	struct holders_event event;

	struct histogram suspend_ms, resume_ms, suspend_call_ms, resume_call_ms;
	struct histogram quiet_gap_ms, toggled_gap_ms;
};

struct trial_step {
	const char *name;
	struct finding (*take)(struct trial *trial);
};

void trial_open(struct trial *trial, const struct settings *settings, const struct gpu *gpu);
/* Leaves no process, hold or file behind. */
void trial_close(struct trial *trial);

/* Starts both processes, and returns once their queues run. */
bool trial_start(struct trial *trial);
bool trial_read(struct trial *trial, struct envoy *envoy, struct kmt_progress *progress);
/*
 * Waits until it completes packets that were submitted after this call began. The holders' client
 * rests meanwhile, so no repair of its own can be the cause.
 */
bool trial_see_running(struct trial *trial, struct envoy *envoy);
void trial_pause(struct trial *trial, int64_t duration_ns);

/* Attaches a holder to the target, and suspends nothing. */
bool trial_attach(struct trial *trial);
bool trial_toggle(struct trial *trial, bool suspend);
/* Waits for the claim to end by itself. */
bool trial_see_end(struct trial *trial);

/* A failure with the trial's error as its text. */
struct finding trial_failure(const struct trial *trial);

#endif
