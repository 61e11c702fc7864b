#include "metrics/metrics.h"

static struct labels labels_of(const struct latency_series *series)
{
	struct labels labels = page_label(NULL, "source", series->source);

	return page_label(&labels, "metric", enum_word(&metric_names, series->metric));
}

static void write_stats(struct page *page, const struct latency_series *series, const char *offline,
			const struct latency_stats *stats)
{
	struct labels labels = labels_of(series);

	labels = page_label(&labels, "offline", offline);
	page_item(page, stats, &labels);
}

static void walk_latency(struct page *page, const struct snapshot *snapshot)
{
	for_each(series, snapshot->latency, snapshot->latency_count) {
		write_stats(page, series, "any", &series->window);
		write_stats(page, series, "running", &series->running);
		write_stats(page, series, "held", &series->held);
	}
}

static const struct family latency_families[] = {
	{ "latency_samples", "Latencies in the window, by what the offline jobs were doing.",
	  MEMBER(struct latency_stats, count) },
	{ "latency_mean_seconds", "Their mean.", MEMBER_OVER(struct latency_stats, mean_ms, 1e3) },
	{ "latency_p50_seconds", "Their median.", MEMBER_OVER(struct latency_stats, p50_ms, 1e3) },
	{ "latency_p99_seconds", "Their 99th percentile.",
	  MEMBER_OVER(struct latency_stats, p99_ms, 1e3) },
};
const struct subject latency_subject = SUBJECT(walk_latency, latency_families);
