/*
 * The tables (see page_writer.h) of the Prometheus metrics for the program itself, and the state of
 * each source of data.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"

static void walk_node(struct page_writer *page, const struct snapshot *snapshot)
{
	page_writer_add_item(page, snapshot, NULL);
}

static void write_build(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	struct strbuf all = page_writer_label(labels, "version", VERSION);

	(void)item;
	page_writer_add_series(page, "", &all, known_real(1));
}

static const struct exported_family node_families[] = {
	{ "build_info", "The version of gputop-qos.", .write = write_build },
	{ "simulated", "1 if every figure comes from the demo's simulated node.",
	  MEMBER(struct snapshot, simulated) },
	{ "snapshot_timestamp_seconds", "When this page was sampled.",
	  MEMBER_OVER(struct snapshot, time_ms, 1e3) },
};
const struct metric_group node_metric_group = METRIC_GROUP(walk_node, node_families);

static void walk_sources(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(source, snapshot->sources, snapshot->source_count) {
		struct strbuf labels = page_writer_label(NULL, "source", source->name);

		page_writer_add_item(page, source, &labels);
	}
}

static void write_source_state(struct page_writer *page, const void *item,
			       const struct strbuf *labels)
{
	page_writer_add_states(page, labels, &source_state_names,
			       ((const struct source_status *)item)->state);
}

static const struct exported_family source_families[] = {
	{ "source_state", "1 for the state that a source of data is in.",
	  .write = write_source_state },
	{ "source_age_seconds", "The age of a source's newest data.",
	  MEMBER_OVER(struct source_status, age_ms, 1e3) },
};
const struct metric_group source_metric_group = METRIC_GROUP(walk_sources, source_families);
