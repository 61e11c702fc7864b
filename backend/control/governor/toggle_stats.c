#include "control/governor/toggle_stats.h"

#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"

#define SUMMARY_NS (60 * NS_PER_S)

/* The upper bounds of the histogram's buckets. */
static const int64_t bounds_us[TOGGLE_BUCKETS] = { 250,	  500,	 1000,	2500,	5000,
						   10000, 25000, 50000, 100000, 1000000 };

void toggle_stats_add(struct toggle_stats *stats, int64_t took_ns)
{
	size_t bucket = 0;

	while (bucket < TOGGLE_BUCKETS && took_ns > bounds_us[bucket] * NS_PER_US)
		bucket++;
	if (bucket < TOGGLE_BUCKETS)
		stats->buckets[bucket]++;
	stats->count++;
	stats->sum_ns += took_ns;
	stats->recent_count++;
	stats->recent_sum_ns += (double)took_ns;
}

void toggle_stats_decay(struct governor *governor, int64_t span_ns)
{
	struct toggle_stats *stats = &governor->toggles;
	double factor = held_time_decay(&governor->times, span_ns);

	stats->recent_count *= factor;
	stats->recent_sum_ns *= factor;
	stats->recent_span_ns = (stats->recent_span_ns + (double)span_ns) * factor;
}

void toggle_stats_fill_status(const struct governor *governor, struct arena *arena,
			      struct governor_status *status)
{
	const struct toggle_stats *stats = &governor->toggles;
	int64_t count = 0;

	status->governed_ms = governor->times.governed_ns / NS_PER_MS;
	status->held_ms = governor->times.held_ns / NS_PER_MS;
	status->toggles = stats->count;
	status->toggle_sum_us = stats->sum_ns / NS_PER_US;
	status->failures = stats->failures;
	for (size_t i = 0; i < TOGGLE_BUCKETS; i++) {
		count += stats->buckets[i];
		*ARENA_PUSH(arena, status->toggle_buckets, status->toggle_bucket_count) =
			(struct toggle_bucket){ bounds_us[i], count };
	}
	if (stats->recent_count > 1e-9)
		status->toggle_ms =
			known_real(stats->recent_sum_ns / stats->recent_count / NS_PER_MS);
	if (governor->is_on && stats->recent_span_ns > 0)
		status->toggles_per_s =
			known_real(stats->recent_count / stats->recent_span_ns * NS_PER_S);
}

void toggle_stats_log_summary(struct governor *governor, bool is_last)
{
	const struct toggle_stats *stats = &governor->toggles;
	struct summary_baseline before = governor->last_summary;
	int64_t now_ns = governor_now_ns(governor);
	int64_t toggles = stats->count - before.toggles;
	int64_t held_ns = governor->times.held_ns - before.times.held_ns;
	int64_t governed_ns = governor->times.governed_ns - before.times.governed_ns;
	struct strbuf text = { 0 };

	if (!is_last && now_ns - before.time_ns < SUMMARY_NS)
		return;
	governor->last_summary =
		(struct summary_baseline){ now_ns, stats->count, stats->sum_ns, governor->times };
	if (!governed_ns || !(toggles || held_ns))
		return;
	if (governor_settings(governor)->dry_run)
		strbuf_append(&text, "dry run: no toggles");
	else
		strbuf_append(&text, "the governor made %lld toggle%s", (long long)toggles,
			      text_plural((size_t)toggles));
	if (toggles)
		strbuf_append(&text, " of %s on average",
			      units_duration((stats->sum_ns - before.sum_ns) / toggles).text);
	audit_event(control_audit(governor->control), EVENT_INFO, "governor-summary", 0,
		    "%s in the last %s; offline work %s %.0f%% of the time", text.text,
		    units_duration(now_ns - before.time_ns).text,
		    governor_settings(governor)->dry_run ? "would have kept" : "kept",
		    100 * (1 - (double)held_ns / (double)governed_ns));
}
