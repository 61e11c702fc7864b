#include "support/fake_holders.h"

#include "qos/memory.h"
#include "support/unit.h"

struct fake_claim fake_claims[FAKE_HOLDERS_PIDS];

static uint64_t place(struct holders *holders, const struct holders_request *request)
{
	struct fake_claim *claim = &fake_claims[request->processes[0].pid];

	(void)holders;
	assert_false(claim->stands);
	*claim = (struct fake_claim){ *request, .stands = true, .is_owed = true,
				      .asked = !request->running, .places = claim->places + 1 };
	return (uint64_t)request->processes[0].pid;
}

static void toggle(struct holders *holders, uint64_t id, bool suspend)
{
	(void)holders;
	assert_true(fake_claims[id].stands && fake_claims[id].is_placed);
	fake_claims[id].asked = suspend;
	fake_claims[id].is_owed = true;
	fake_claims[id].toggles++;
}

static void renew(struct holders *holders, uint64_t id)
{
	(void)holders;
	fake_claims[id].renewals++;
	fake_claims[id].is_owed = true;
}

static void drop(struct holders *holders, uint64_t id)
{
	(void)holders;
	fake_claims[id].is_dropped = true;
}

static void leave(struct holders *holders, uint64_t id)
{
	(void)holders;
	fake_claims[id].stands = false;
}

static bool inspect(struct holders *holders, const struct process_id *id,
		    struct hold_status *status)
{
	(void)holders;
	(void)id;
	(void)status;
	return false;
}

static int inspect_all(struct holders *holders, holders_visit_fn *visit, void *context)
{
	(void)holders;
	(void)visit;
	(void)context;
	return 0;
}

struct holders *fake_holders_reset(void)
{
	static const struct holders_ops ops = {
		place, toggle, renew, drop, leave, .inspect = inspect, .inspect_all = inspect_all
	};
	static struct holders holders = { &ops };

	memset(fake_claims, 0, sizeof(fake_claims));
	return &holders;
}

void fake_holders_end(pid_t pid, enum hold_cause cause)
{
	fake_holders_end_with(pid, hold_outcome(cause, 0));
}

void fake_holders_end_with(pid_t pid, struct hold_outcome outcome)
{
	struct holders_event event = { HOLDERS_ENDED, .cause = outcome.cause,
				       .detail = outcome.detail, .message = "it broke" };

	assert_true(fake_claims[pid].stands);
	fake_claims[pid].stands = fake_claims[pid].suspended = false;
	fake_claims[pid].request.notify(fake_claims[pid].request.context, &event);
}

void fake_holders_send_answers(int64_t stall_ns)
{
	for_each(claim, fake_claims, FAKE_HOLDERS_PIDS) {
		struct holders_event event = {
			claim->is_placed ? HOLDERS_CHANGED : HOLDERS_PLACED,
			.suspended = claim->asked,
			.driver_ns = claim->asked != claim->suspended ? stall_ns : 0,
		};

		if (claim->stands && claim->is_dropped)
			fake_holders_end((pid_t)(claim - fake_claims), HOLD_DROPPED);
		if (!claim->stands || !claim->is_owed)
			continue;
		claim->is_placed = true;
		claim->is_owed = false;
		claim->suspended = claim->asked;
		claim->request.notify(claim->request.context, &event);
	}
}
