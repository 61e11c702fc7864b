#include "latency/scrape/counter_deltas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "latency/scrape/series_counters.h"
#include "latency/store/value_parse.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A label set that is missing from one page must not count from zero when it is back. */
#define KEPT_ABSENT_TALLIES 4096
/* Without buckets, the slowest request is taken to be at most this many times the mean. */
#define SLOWEST_TO_MEAN 10
#define LARGEST_GAUGE 1e9

struct page_update {
	const struct page_parser *page;
	struct counter_deltas *before, after;
	bool *is_present; /* for each tally of before */
	struct scraped_page *facts;
	struct metric_increase *increases;
	const struct metric_family *chosen[METRIC_COUNT];
};

static struct opt_real total_of(const struct page_parser *page, enum family_purpose purpose)
{
	const struct page_row *first = NULL;
	double total = 0;

	for_each(row, page->rows, page->row_count) {
		if (!first && page->known->families[row->family].purpose == purpose)
			first = row;
		if (first && row->family == first->family)
			total += row->value;
	}
	return (struct opt_real){ first && isfinite(total), total };
}

static void read_load(const struct page_parser *page, struct scraped_page *facts)
{
	struct opt_real running = total_of(page, PURPOSE_RUNNING);
	struct opt_real queued = total_of(page, PURPOSE_QUEUED);

	if (queued.known)
		facts->queued = known_int((int64_t)fmin(queued.value, LARGEST_GAUGE));
	if (running.known)
		facts->in_flight = known_int((int64_t)fmin(running.value, LARGEST_GAUGE) +
					     facts->queued.value);
	facts->tokens = total_of(page, PURPOSE_TOKENS);
}

static void note_quantile(struct scraped_metric *facts, double share, double ms)
{
	if (!(ms >= 0 && ms <= VALUE_LONGEST_MS))
		return;
	for_each(quantile, facts->quantiles, facts->quantile_count) {
		if (quantile->share == share) {
			quantile->ms = fmax(quantile->ms, ms);
			return;
		}
	}
	if (facts->quantile_count < SCRAPED_MAX_QUANTILES)
		facts->quantiles[facts->quantile_count++] = (struct summary_quantile){ share, ms };
}

static void note_shape(struct scraped_metric *facts, const struct metric_family *family,
		       const struct page_row *rows, size_t count)
{
	for_each(row, rows, count) {
		if (row->part == PART_QUANTILE)
			note_quantile(facts, row->key,
				      series_counters_to_ms(row->value, family->unit_ns));
		if (row->part == PART_BUCKET && row->key > 0 && !facts->finest_ms.known)
			facts->finest_ms =
				known_real(series_counters_to_ms(row->key, family->unit_ns));
	}
}

/* Every family's counters are kept, since another may be the first on a later page. */
static void take_label_set(struct page_update *update, const struct page_row *rows, size_t count)
{
	const struct metric_family *family = &update->page->known->families[rows->family];
	struct series_counters now;

	if (family->purpose >= PURPOSE_RUNNING ||
	    !series_counters_read(&now, rows, count, family->unit_ns))
		return;
	const struct series_counters *before =
		array_search(&now, update->before->series, update->before->count, sizeof(now),
			     series_counters_compare);
	bool follows = !before || series_counters_follows(&now, before);

	if (before)
		update->is_present[before - update->before->series] = true;
	if (!update->chosen[family->purpose])
		update->chosen[family->purpose] = family;
	if (update->chosen[family->purpose] == family) {
		note_shape(&update->facts->metrics[family->purpose], family, rows, count);
		update->facts->was_reset |= !follows;
		if (follows)
			series_counters_add_increase(&now, before,
						     &update->increases[family->purpose].histogram);
	}
	/* A sum can be a moment ahead of its count; the difference belongs to the next page. */
	if (before && follows && now.count == before->count && !isnan(before->sum_ms))
		now.sum_ms = before->sum_ms;
	*ARRAY_PUSH(update->after.series, update->after.count) = now;
}

static void take_label_sets(struct page_update *update)
{
	const struct page_row *rows = update->page->rows;

	for (size_t first = 0, end = 0; first < update->page->row_count; first = end) {
		while (end < update->page->row_count && rows[end].family == rows[first].family &&
		       rows[end].labels == rows[first].labels)
			end++;
		take_label_set(update, rows + first, end - first);
	}
}

static void keep_absent(struct page_update *update)
{
	struct counter_deltas *before = update->before, *after = &update->after;
	size_t kept = 0;

	for (size_t i = 0; i < before->count; i++) {
		if (update->is_present[i] || kept++ >= KEPT_ABSENT_TALLIES)
			series_counters_release(&before->series[i]);
		else
			*ARRAY_PUSH(after->series, after->count) = before->series[i];
	}
	array_sort(after->series, after->count, sizeof(struct series_counters),
		   series_counters_compare);
	free(before->series);
	*before = *after;
}

/* fmin() passes over a sum that is unknown. */
static double slowest_ms(const struct histogram *histogram)
{
	double slowest = SLOWEST_TO_MEAN * histogram->sum_ms / (double)MAX(histogram->count, 1);

	for_each(bucket, histogram->buckets, histogram->bucket_count) {
		slowest = bucket->bound;
		if (bucket->count >= (double)histogram->count)
			break;
	}
	return fmin(slowest, histogram->sum_ms);
}

static double reach_ms(const struct page_update *update, enum metric metric)
{
	const struct histogram *own = &update->increases[metric].histogram;
	const struct histogram *requests = &update->increases[METRIC_REQUEST].histogram;
	double reach = slowest_ms(own);

	if (update->chosen[metric]->is_counted_late)
		reach = requests->count ? slowest_ms(requests) : own->sum_ms;
	return fmax(fmin(reach, VALUE_LONGEST_MS), 0);
}

PRINTF_LIKE(2) static void remark(struct scraped_page *facts, const char *format, ...)
{
	char text[sizeof(facts->remark)];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_append(facts->remark, sizeof(facts->remark), "%s%s", facts->remark[0] ? "; " : "",
		    text);
}

static void remark_on_named(const struct page_update *update, const struct metric_family *family)
{
	const struct metric_family *chosen = update->chosen[family->purpose];

	if (!chosen || !chosen->is_named)
		remark(update->facts,
		       "it has no histogram, summary or pair %s yet; check --latency-metric",
		       family->name);
	else if (chosen == family && family->has_assumed_unit)
		remark(update->facts,
		       "%s is taken to be in seconds; give its unit, as in --latency-metric "
		       "%s_ms:NAME",
		       family->name, enum_word(&metric_names, family->purpose));
}

static void add_remarks(const struct page_update *update)
{
	const struct page_parser *page = update->page;
	struct scraped_page *facts = update->facts;

	for_each(family, page->known->families, page->known->count)
		if (family->is_named)
			remark_on_named(update, family);
	if (!facts->has_latency && !facts->remark[0])
		remark(facts,
		       "it has no latency of vLLM, SGLang, TGI, Triton or llama.cpp yet; wait for "
		       "a "
		       "request, or add --latency-metric %s",
		       page->suggestion[0] ? page->suggestion : "NAME");
	if (page->bad_lines)
		remark(facts, "%zu line%s not understood, such as %s", page->bad_lines,
		       text_plural(page->bad_lines), page->bad_line);
}

void counter_deltas_update(struct counter_deltas *deltas, const struct page_parser *page,
			   struct scraped_page *facts,
			   struct metric_increase increases[METRIC_COUNT])
{
	struct page_update update = {
		.page = page,
		.before = deltas,
		.is_present = memory_alloc(deltas->count + 1, sizeof(bool)),
		.facts = facts,
		.increases = increases,
	};

	*facts = (struct scraped_page){ .bad_lines = (int64_t)page->bad_lines };
	memset(increases, 0, METRIC_COUNT * sizeof(*increases));
	read_load(page, facts);
	take_label_sets(&update);
	keep_absent(&update);
	free(update.is_present);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!update.chosen[metric])
			continue;
		facts->has_latency = true;
		text_format(facts->metrics[metric].family, sizeof(facts->metrics[metric].family),
			    "%s", update.chosen[metric]->name);
		increases[metric].reach_ms = reach_ms(&update, metric);
	}
	add_remarks(&update);
}

void counter_deltas_clear(struct counter_deltas *deltas)
{
	for_each(counters, deltas->series, deltas->count)
		series_counters_release(counters);
	free(deltas->series);
	*deltas = (struct counter_deltas){ 0 };
}
