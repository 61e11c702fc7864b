/*
 * The fixture that the steps of `selftest` work on. It has two GPU processes of our own
 * (gputop-qos-kmt), each of which keeps a queue busy: the target, which is suspended through a real
 * holder, and the bystander, which shows what that does to a neighbour. Everything runs on the main
 * thread: the event loop turns only inside the functions below. A function that returns false
 * leaves the reason in `error`.
 */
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
	struct error error;

	struct child target, bystander;
	struct process_id own_id, target_id;
	bool has_sdma_queue; /* the bystander also has an idle SDMA queue */

	uint64_t claim; /* the ID of our claim on the target, or 0 */
	bool has_event;
	struct holders_event event; /* the latest about that claim */

	/* These time each toggle as we see it, and the driver's call alone. */
	struct histogram suspend_ms, resume_ms, suspend_call_ms, resume_call_ms;
	/* These hold the bystander's longest stall in each span without and with toggling. */
	struct histogram quiet_gap_ms, toggled_gap_ms;
};

/* Sets up the fixture, but starts no process. */
void fixture_open(struct selftest_fixture *fixture, const struct settings *settings,
		  const struct gpu *gpu);
/* Ends the claim and both processes, and leaves no hold or file behind. */
void fixture_close(struct selftest_fixture *fixture);

/* Starts both processes, and returns once their queues run. */
bool fixture_start_processes(struct selftest_fixture *fixture);
/* Asks the target or the bystander how far its queue has got. */
bool fixture_read_progress(struct selftest_fixture *fixture, struct child *helper,
			   struct kmt_progress *progress);
/*
 * Waits until the process completes a packet that was submitted after this call began. The event
 * loop does not turn meanwhile, so a repair by the hold client cannot be what resumed the queue.
 */
bool fixture_wait_for_progress(struct selftest_fixture *fixture, struct child *helper);
/* Waits for that long, while handling the holder's messages. */
void fixture_run_loop_for(struct selftest_fixture *fixture, int64_t duration_ns);

/* Attaches a holder to the target, and suspends nothing. */
bool fixture_attach(struct selftest_fixture *fixture);
/* Suspends or resumes the target, and waits until the holder has done so. */
bool fixture_toggle(struct selftest_fixture *fixture, bool suspend);
/* Waits until the hold client reports that the claim has ended. */
bool fixture_wait_for_claim_end(struct selftest_fixture *fixture);

/* Returns a failed finding whose text is that of `error`. */
struct finding fixture_failure(const struct selftest_fixture *fixture);

#endif
