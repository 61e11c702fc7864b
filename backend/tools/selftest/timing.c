/* How long a toggle takes, and what it does to a neighbour. */
#include "qos/text.h"
#include "qos/units.h"
#include "tools/selftest/steps.h"

#define ROUNDS 100
#define DWELL_NS (5 * NS_PER_MS)
/* On a slow GPU, fewer rounds are better than a long disturbance. */
#define BUDGET_NS (10 * NS_PER_S)

static void add_ns(struct histogram *histogram, int64_t ns)
{
	histogram_add(histogram, (double)ns / (double)NS_PER_MS);
}

static bool time_toggle(struct trial *trial, bool suspend)
{
	if (!trial_toggle(trial, suspend))
		return false;
	add_ns(suspend ? &trial->suspend_ms : &trial->resume_ms, trial->event.took_ns);
	add_ns(suspend ? &trial->suspend_call_ms : &trial->resume_call_ms, trial->event.driver_ns);
	trial_pause(trial, DWELL_NS);
	return true;
}

static bool note_gap(struct trial *trial, struct histogram *gaps)
{
	struct kmt_progress progress;

	if (!trial_read(trial, &trial->bystander, &progress))
		return false;
	if (gaps)
		add_ns(gaps, progress.longest_gap_ns);
	return true;
}

/* A quiet span follows each toggled one, so that the two see the same load. */
static bool take_round(struct trial *trial)
{
	if (!note_gap(trial, NULL) || !time_toggle(trial, true) || !time_toggle(trial, false) ||
	    !note_gap(trial, &trial->toggled_gap_ms) || !trial_see_running(trial, &trial->target) ||
	    !note_gap(trial, NULL))
		return false;
	trial_pause(trial, 2 * DWELL_NS);
	return note_gap(trial, &trial->quiet_gap_ms);
}

struct finding timing_toggle(struct trial *trial)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + BUDGET_NS;
	size_t rounds = 0;

	do {
		if (!take_round(trial))
			return trial_failure(trial);
	} while (++rounds < ROUNDS && !selftest_is_interrupted &&
		 clock_now_ns(&system_clock) < deadline_ns);
	return finding_of(CHECK_OK, "%zu round%s, and the target ran again after each", rounds,
			  text_plural(rounds));
}

static struct quantity percentile(struct histogram *histogram, double percent)
{
	return units_duration(
		(int64_t)(histogram_percentile(histogram, percent).value * (double)NS_PER_MS));
}

static struct finding describe(struct histogram *first, const char *between,
			       struct histogram *second)
{
	return finding_of(CHECK_OK, "p50 %s, p99 %s (%s p50 %s, p99 %s)",
			  percentile(first, 50).text, percentile(first, 99).text, between,
			  percentile(second, 50).text, percentile(second, 99).text);
}

struct finding timing_suspend(struct trial *trial)
{
	return describe(&trial->suspend_ms, "in the driver:", &trial->suspend_call_ms);
}

struct finding timing_resume(struct trial *trial)
{
	return describe(&trial->resume_ms, "in the driver:", &trial->resume_call_ms);
}

struct finding timing_bystander(struct trial *trial)
{
	return describe(&trial->toggled_gap_ms, "without toggling:", &trial->quiet_gap_ms);
}
