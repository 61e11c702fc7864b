#include "latency/scrape/page_remarks.h"

#include "qos/memory.h"
#include "qos/text.h"

/* A list of families stops growing at this length, so that the remark stays readable. */
#define LONGEST_LIST 300

/* Returns the one timed family whose name means @metric, or NULL if there are none or several. */
static const char *find_only_family(const struct timed_families *timed, enum metric metric)
{
	const char *found = NULL;

	for (size_t i = 0; i < timed->count; i++) {
		if (known_metrics_metric_of(timed->names[i]) != metric)
			continue;
		if (found)
			return NULL;
		found = timed->names[i];
	}
	return timed->has_more ? NULL : found;
}

/* The families whose names mean a metric come first, because the list may be cut short. */
static void list_timed_families(struct strbuf *remarks, const struct timed_families *timed)
{
	struct strbuf list = { 0 };
	size_t listed = 0;

	for (enum metric metric = 0; metric <= METRIC_COUNT; metric++) {
		for (size_t i = 0; i < timed->count && list.length < LONGEST_LIST; i++) {
			if (known_metrics_metric_of(timed->names[i]) != metric)
				continue;
			strbuf_append_item(&list, ", ", "%s", timed->names[i]);
			listed++;
		}
	}
	if (listed)
		strbuf_append(remarks, " (it times %s%s)", list.text,
			      listed < timed->count ? " and more" : "");
}

static void remark_on_no_latency(struct strbuf *remarks, const struct page_parser *page)
{
	struct strbuf options = { 0 };

	/* Whatever else a known server times before its first request is not its latency. */
	if (page->row_count) {
		strbuf_append(remarks, "it has no latency yet; wait for a request, and check that "
				       "the server's latency metrics are on");
		return;
	}
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const char *name = find_only_family(&page->timed, metric);

		if (name)
			strbuf_append(&options, " --latency-metric %s:%s",
				      enum_word(&metric_names, metric), name);
	}
	strbuf_append(remarks, "it has no latency of vLLM, SGLang, TGI, Triton, llama.cpp or "
			       "Dynamo yet; wait for a request, or add");
	if (options.length) {
		strbuf_append(remarks, "%s", options.text);
		return;
	}
	strbuf_append(remarks,
		      " --latency-metric METRIC:NAME, where METRIC is request, ttft or tpot");
	list_timed_families(remarks, &page->timed);
}

static void remark_on_missing_family(struct strbuf *remarks, const struct metric_family *family)
{
	strbuf_append_item(
		remarks, "; ",
		"it has no histogram, summary or pair %s%s%s%s yet; check --latency-metric",
		family->name, family->count_name ? "/" : "",
		family->count_name ? family->count_name : "",
		family->filter->label_count ? " with those labels" : "");
}

static void remark_on_named_family(struct strbuf *remarks, const struct metric_family *family)
{
	enum metric meant = known_metrics_metric_of(family->name);
	bool is_misread =
		family->has_assumed_metric && meant != METRIC_REQUEST && meant != METRIC_COUNT;
	const char *word =
		enum_word(&metric_names, is_misread ? meant : (enum metric)family->purpose);

	if (is_misread)
		strbuf_append_item(remarks, "; ",
				   "%s is read as the latency of whole requests, against its name; "
				   "start --latency-metric with %s:",
				   family->name, word);
	if (family->has_assumed_unit)
		strbuf_append_item(remarks, "; ",
				   "%s is taken to be in seconds; to give its unit, start "
				   "--latency-metric with %s_s:, %s_ms: or %s_us:",
				   family->name, word, word, word);
}

static void remark_on_pooling(struct strbuf *remarks, const struct metric_family *family,
			      const struct label_sets *sets)
{
	const char *word = enum_word(&metric_names, family->purpose);

	if (sets->count < 2)
		return;
	if (family->is_named)
		strbuf_append_item(remarks, "; ",
				   "%s adds up several label sets, which may overlap or differ in "
				   "kind; end --latency-metric with {} for all, or with one set",
				   word);
	else
		strbuf_append_item(remarks, "; ",
				   "%s adds up several models, so an ensemble counts again in each "
				   "step; add --latency-metric '%s:%s%s%s{%s=\"NAME\"}' for the "
				   "one that clients call",
				   word, word, family->name, family->count_name ? "/" : "",
				   family->count_name ? family->count_name : "",
				   family->model_label);
	if (sets->listed)
		strbuf_append(remarks, ": %s%s", sets->list,
			      sets->listed < sets->count || sets->count == PAGE_MAX_LABEL_SETS
				      ? " ..."
				      : "");
}

struct strbuf page_remarks_format(const struct page_parser *page,
				  const struct metric_family *const chosen[METRIC_COUNT])
{
	struct strbuf remarks = { 0 };
	bool has_latency = false;

	for_each(family, page->known->families, page->known->count)
		if (family->is_named &&
		    (!chosen[family->purpose] || !chosen[family->purpose]->is_named))
			remark_on_missing_family(&remarks, family);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const struct metric_family *family = chosen[metric];

		if (!family)
			continue;
		has_latency = true;
		if (family->is_named)
			remark_on_named_family(&remarks, family);
		remark_on_pooling(&remarks, family,
				  &page->label_sets[family - page->known->families]);
	}
	if (!has_latency && !remarks.length)
		remark_on_no_latency(&remarks, page);
	else if (!has_latency && !page->row_count)
		list_timed_families(&remarks, &page->timed);
	if (page->bad_lines)
		strbuf_append_item(&remarks, "; ", "%zu line%s not understood, such as %s",
				   page->bad_lines, text_plural(page->bad_lines), page->bad_line);
	return remarks;
}
