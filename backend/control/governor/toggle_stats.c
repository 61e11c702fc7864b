#include "control/governor/toggle_stats.h"

#include "qos/text.h"
#include "qos/units.h"

#define SUMMARY_NS (60 * NS_PER_S)

static const int64_t bounds_us[TOGGLE_BUCKETS] = { 250,	  500,	 1000,	2500,	5000,
						   10000, 25000, 50000, 100000, 1000000 };

void tally_toggle(struct toggle_tally *tally, int64_t took_ns)
{
	size_t bucket = 0;

	while (bucket < TOGGLE_BUCKETS && took_ns > bounds_us[bucket] * NS_PER_US)
		bucket++;
	if (bucket < TOGGLE_BUCKETS)
		tally->buckets[bucket]++;
	tally->count++;
	tally->sum_ns += took_ns;
	tally->recent_count++;
	tally->recent_sum_ns += (double)took_ns;
}

void tally_fade(struct governor *governor, int64_t span_ns)
{
	struct toggle_tally *tally = &governor->toggles;
	double factor = meter_fade(&governor->meter, span_ns);

	tally->recent_count *= factor;
	tally->recent_sum_ns *= factor;
	tally->recent_span_ns = (tally->recent_span_ns + (double)span_ns) * factor;
}

void tally_report(const struct governor *governor, struct arena *arena,
		  struct governor_status *status)
{
	const struct toggle_tally *tally = &governor->toggles;
	int64_t count = 0;

	status->governed_ms = governor->meter.governed_ns / NS_PER_MS;
	status->held_ms = governor->meter.held_ns / NS_PER_MS;
	status->toggles = tally->count;
	status->toggle_sum_us = tally->sum_ns / NS_PER_US;
	status->failures = tally->failures;
	for (size_t i = 0; i < TOGGLE_BUCKETS; i++) {
		count += tally->buckets[i];
		*ARENA_PUSH(arena, status->toggle_buckets, status->toggle_bucket_count) =
			(struct toggle_bucket){ bounds_us[i], count };
	}
	if (tally->recent_count > 1e-9)
		status->toggle_ms =
			known_real(tally->recent_sum_ns / tally->recent_count / NS_PER_MS);
	if (governor->is_on && tally->recent_span_ns > 0)
		status->toggles_per_s =
			known_real(tally->recent_count / tally->recent_span_ns * NS_PER_S);
}

void tally_summarize(struct governor *governor, bool is_last)
{
	const struct toggle_tally *tally = &governor->toggles;
	struct log_mark before = governor->mark;
	int64_t now_ns = governor_now_ns(governor);
	int64_t toggles = tally->count - before.toggles;
	int64_t held_ns = governor->meter.held_ns - before.meter.held_ns;
	int64_t governed_ns = governor->meter.governed_ns - before.meter.governed_ns;
	char text[96] = "dry run: no toggles";

	if (!is_last && now_ns - before.time_ns < SUMMARY_NS)
		return;
	governor->mark = (struct log_mark){ now_ns, tally->count, tally->sum_ns, governor->meter };
	if (!governed_ns || !(toggles || held_ns))
		return;
	if (!governor->settings->dry_run)
		text_format(text, sizeof(text), "the governor made %lld toggle%s",
			    (long long)toggles, text_plural((size_t)toggles));
	if (toggles)
		text_append(text, sizeof(text), " of %s on average",
			    units_duration((tally->sum_ns - before.sum_ns) / toggles).text);
	journal_note(&governor->control->journal, EVENT_INFO, "governor-summary", 0,
		     "%s in the last %s; offline work %s %.0f%% of the time", text,
		     units_duration(now_ns - before.time_ns).text,
		     governor->settings->dry_run ? "would have kept" : "kept",
		     100 * (1 - (double)held_ns / (double)governed_ns));
}
