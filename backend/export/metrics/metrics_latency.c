/*
 * The tables (see page_writer.h) of the Prometheus metrics for the online services' latency, and
 * each SLO.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"

static struct strbuf labels_of(const struct latency_series *series)
{
	struct strbuf labels = page_writer_label(NULL, "source", series->source);

	labels = page_writer_label(&labels, "metric", enum_word(&metric_names, series->metric));
	return page_writer_label(&labels, "service", series->service);
}

static void write_stats(struct page_writer *page, const struct latency_series *series,
			const char *offline, const struct latency_stats *stats)
{
	struct strbuf labels = labels_of(series);

	labels = page_writer_label(&labels, "offline", offline);
	page_writer_add_item(page, stats, &labels);
}

static void walk_latency(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(series, snapshot->latency, snapshot->latency_count) {
		write_stats(page, series, "any", &series->window);
		write_stats(page, series, "running", &series->running);
		write_stats(page, series, "held", &series->held);
	}
}

static const struct exported_family latency_families[] = {
	{ "latency_samples", "Latencies in the window, by what the offline jobs were doing.",
	  MEMBER(struct latency_stats, count) },
	{ "latency_mean_seconds", "Their mean.", MEMBER_OVER(struct latency_stats, mean_ms, 1e3) },
	{ "latency_p50_seconds", "Their median.", MEMBER_OVER(struct latency_stats, p50_ms, 1e3) },
	{ "latency_p99_seconds", "Their 99th percentile.",
	  MEMBER_OVER(struct latency_stats, p99_ms, 1e3) },
};
const struct metric_group latency_metric_group = METRIC_GROUP(walk_latency, latency_families);

static void walk_slos(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(series, snapshot->latency, snapshot->latency_count) {
		for_each(slo, series->slos, series->slo_count) {
			struct strbuf labels = labels_of(series);

			labels = page_writer_label(&labels, "objective", slo->objective);
			page_writer_add_item(page, slo, &labels);
		}
	}
}

static const struct exported_family slo_families[] = {
	{ "slo_met", "1 while an objective is met over the window.",
	  MEMBER(struct slo_status, met) },
	{ "slo_attainment_ratio", "The share of requests within its limit.",
	  MEMBER_OVER(struct slo_status, attainment_percent, 100) },
	{ "slo_limit_seconds", "Its limit.", MEMBER_OVER(struct slo_status, limit_ms, 1e3) },
};
const struct metric_group slo_metric_group = METRIC_GROUP(walk_slos, slo_families);
