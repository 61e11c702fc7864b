/*
 * The tables (see page_writer.h) of the Prometheus metrics for the governor, if one runs: its
 * state, its jobs and its toggles.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"

static void walk_governor(struct page_writer *page, const struct snapshot *snapshot)
{
	if (snapshot->governor)
		page_writer_add_item(page, snapshot->governor, NULL);
}

static void write_info(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct governor_status *governor = item;
	struct strbuf all = page_writer_label(labels, "policy", governor->policy);

	all = page_writer_label(&all, "acting", governor->acting);
	page_writer_add_series(page, "", &all, known_real(1));
}

static void write_state(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	page_writer_add_states(page, labels, &governor_state_names,
			       ((const struct governor_status *)item)->state);
}

static void write_alarm(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct governor_status *governor = item;

	page_writer_add_series(page, "", labels, known_real(governor->alarm != NULL));
}

static void write_governed(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct governor_status *governor = item;
	int count = 0;

	for_each(job, governor->jobs, governor->job_count)
		count += job->governed;
	page_writer_add_series(page, "", labels, known_real(count));
}

static void write_toggles(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct governor_status *governor = item;
	struct opt_real count = known_real((double)governor->toggles);
	struct strbuf all;

	for_each(bucket, governor->toggle_buckets, governor->toggle_bucket_count) {
		all = page_writer_number_label(labels, "le", (double)bucket->le_us / 1e6);
		page_writer_add_series(page, "_bucket", &all, known_real((double)bucket->count));
	}
	all = page_writer_label(labels, "le", "+Inf");
	page_writer_add_series(page, "_bucket", &all, count);
	page_writer_add_series(page, "_sum", labels,
			       known_real((double)governor->toggle_sum_us / 1e6));
	page_writer_add_series(page, "_count", labels, count);
}

static const struct exported_family governor_families[] = {
	{ "governor_info", "The policy that was asked for, and the one that the signal allows.",
	  .write = write_info },
	{ "governor_state", "1 for the state that the governor is in.", .write = write_state },
	{ "governor_alarm", "1 while the operator should look at 'gputop-qos governor status'.",
	  .write = write_alarm },
	{ "governor_dry_run", "1 if it only logs.", MEMBER(struct governor_status, dry_run) },
	{ "governor_jobs", "Offline jobs that it governs.", .write = write_governed },
	{ "governor_requests_in_flight", "Online requests that it knows of.",
	  MEMBER(struct governor_status, in_flight) },
	{ "governor_kept_ratio", "The share of the last half minute that governed jobs ran.",
	  MEMBER_OVER(struct governor_status, kept_percent, 100) },
	{ "governor_governed_seconds_total", "Time under the governor, summed over jobs.",
	  MEMBER_OVER(struct governor_status, governed_ms, 1e3) },
	{ "governor_held_seconds_total", "Time held by the governor, summed over jobs.",
	  MEMBER_OVER(struct governor_status, held_ms, 1e3) },
	{ "governor_failures_total", "Attaches and toggles that failed.",
	  MEMBER(struct governor_status, failures) },
	{ "toggle_duration_seconds", "How long the governor's suspends and resumes took.",
	  .write = write_toggles, .is_histogram = true },
};
const struct metric_group governor_metric_group = METRIC_GROUP(walk_governor, governor_families);
