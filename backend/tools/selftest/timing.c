/*
 * The steps of `selftest` that measure how long a suspend and a resume take, and how long they
 * stall another process on the same GPU.
 */
#include "qos/text.h"
#include "qos/units.h"
#include "tools/selftest/steps.h"

#define ROUNDS 100
/* The target stays suspended, and then running, for this long in each round. */
#define DWELL_NS (5 * NS_PER_MS)
/* On a slow GPU, fewer rounds are better than a long disturbance. */
#define BUDGET_NS (10 * NS_PER_S)

static void record_ns(struct histogram *histogram, int64_t ns)
{
	histogram_add(histogram, (double)ns / (double)NS_PER_MS);
}

static bool time_toggle(struct selftest_fixture *fixture, bool suspend)
{
	if (!fixture_toggle(fixture, suspend))
		return false;
	record_ns(suspend ? &fixture->suspend_ms : &fixture->resume_ms, fixture->event.took_ns);
	record_ns(suspend ? &fixture->suspend_call_ms : &fixture->resume_call_ms,
		  fixture->event.driver_ns);
	fixture_run_loop_for(fixture, DWELL_NS);
	return true;
}

/* Records the bystander's longest stall since the last call in @gaps, or discards it if NULL. */
static bool read_bystander_gap(struct selftest_fixture *fixture, struct histogram *gaps)
{
	struct kmt_progress progress;

	if (!fixture_read_progress(fixture, &fixture->bystander, &progress))
		return false;
	if (gaps)
		record_ns(gaps, progress.longest_gap_ns);
	return true;
}

/* Toggles once, and then waits as long without toggling, so that both spans see the same load. */
static bool run_round(struct selftest_fixture *fixture)
{
	if (!read_bystander_gap(fixture, NULL) || !time_toggle(fixture, true) ||
	    !time_toggle(fixture, false) ||
	    !read_bystander_gap(fixture, &fixture->toggled_gap_ms) ||
	    !fixture_wait_for_progress(fixture, &fixture->target) ||
	    !read_bystander_gap(fixture, NULL))
		return false;
	fixture_run_loop_for(fixture, 2 * DWELL_NS);
	return read_bystander_gap(fixture, &fixture->quiet_gap_ms);
}

struct finding timing_toggle(struct selftest_fixture *fixture)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + BUDGET_NS;
	size_t rounds = 0;

	do {
		if (!run_round(fixture))
			return fixture_failure(fixture);
	} while (++rounds < ROUNDS && !selftest_is_interrupted &&
		 clock_now_ns(&system_clock) < deadline_ns);
	return finding_format(CHECK_OK, "%zu round%s, and the target ran again after each", rounds,
			      text_plural(rounds));
}

static struct quantity format_percentile(struct histogram *histogram, double percent)
{
	return units_duration(
		(int64_t)(histogram_percentile(histogram, percent).value * (double)NS_PER_MS));
}

static struct finding format_percentiles(struct histogram *first, const char *second_label,
					 struct histogram *second)
{
	return finding_format(CHECK_OK, "p50 %s, p99 %s (%s p50 %s, p99 %s)",
			      format_percentile(first, 50).text, format_percentile(first, 99).text,
			      second_label, format_percentile(second, 50).text,
			      format_percentile(second, 99).text);
}

struct finding timing_suspend(struct selftest_fixture *fixture)
{
	return format_percentiles(&fixture->suspend_ms,
				  "in the driver:", &fixture->suspend_call_ms);
}

struct finding timing_resume(struct selftest_fixture *fixture)
{
	return format_percentiles(&fixture->resume_ms, "in the driver:", &fixture->resume_call_ms);
}

struct finding timing_bystander(struct selftest_fixture *fixture)
{
	return format_percentiles(&fixture->toggled_gap_ms,
				  "without toggling:", &fixture->quiet_gap_ms);
}
