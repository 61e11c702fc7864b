#include "export/metrics/metrics.h"

static void walk_node(struct page *page, const struct snapshot *snapshot)
{
	page_item(page, snapshot, NULL);
}

static void write_build(struct page *page, const void *item, const struct labels *labels)
{
	struct labels all = page_label(labels, "version", VERSION);

	(void)item;
	page_series(page, "", &all, known_real(1));
}

static const struct family node_families[] = {
	{ "build_info", "The version of gputop-qos.", .write = write_build },
	{ "simulated", "1 if every figure comes from the demo's simulated node.",
	  MEMBER(struct snapshot, simulated) },
	{ "snapshot_timestamp_seconds", "When this page was sampled.",
	  MEMBER_OVER(struct snapshot, time_ms, 1e3) },
};
const struct subject node_subject = SUBJECT(walk_node, node_families);

static void walk_sources(struct page *page, const struct snapshot *snapshot)
{
	for_each(source, snapshot->sources, snapshot->source_count) {
		struct labels labels = page_label(NULL, "source", source->name);

		page_item(page, source, &labels);
	}
}

static void write_source_state(struct page *page, const void *item, const struct labels *labels)
{
	page_states(page, labels, &source_state_names, ((const struct source_status *)item)->state);
}

static const struct family source_families[] = {
	{ "source_state", "1 for the state that a source of data is in.",
	  .write = write_source_state },
	{ "source_age_seconds", "The age of a source's newest data.",
	  MEMBER_OVER(struct source_status, age_ms, 1e3) },
};
const struct subject source_subject = SUBJECT(walk_sources, source_families);
