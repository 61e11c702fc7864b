#include "latency/scrape/counter_deltas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "latency/scrape/page_remarks.h"
#include "latency/scrape/series_counters.h"
#include "latency/store/value_parse.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"

/*
 * Up to this many series are remembered while the page lacks them, so that one that comes back is
 * not counted from zero again.
 */
#define KEPT_ABSENT_SERIES 4096
/* Without buckets, the slowest request is taken to be at most this many times the mean. */
#define SLOWEST_TO_MEAN 10
/* A number of requests is capped at this, so that it converts to an integer safely. */
#define LARGEST_GAUGE 1e9

struct page_update {
	const struct page_parser *page;
	struct counter_deltas *before, after;
	bool *is_present; /* for each series in `before`: this page has it too */
	struct scraped_page *facts;
	struct metric_increase *increases;
	const struct metric_family *chosen[METRIC_COUNT]; /* the first that the page has */
};

struct family_total {
	const struct metric_family *family; /* NULL if the page has none */
	struct opt_real sum;
};

/*
 * Sums all label sets of the first family on the page that has @purpose. Rows that share their
 * labels are ranks that report the same requests, so only the highest of them counts.
 */
static struct family_total sum_first_family(const struct page_parser *page,
					    enum family_purpose purpose)
{
	const struct metric_family *first = NULL;
	double total = 0, highest = 0;
	uint64_t labels = 0;

	for_each(row, page->rows, page->row_count) {
		const struct metric_family *family = &page->known->families[row->family];

		if (!first && family->purpose == purpose)
			first = family;
		if (family != first)
			continue;
		if (row->labels != labels) {
			total += highest;
			highest = 0;
			labels = row->labels;
		}
		highest = fmax(highest, row->value);
	}
	total += highest;
	return (struct family_total){ first, { first && isfinite(total), total } };
}

static void read_load(const struct page_parser *page, struct scraped_page *facts)
{
	struct family_total running = sum_first_family(page, PURPOSE_RUNNING);
	struct opt_real queued = sum_first_family(page, PURPOSE_QUEUED).sum;

	if (queued.known)
		facts->queued = known_int((int64_t)fmin(queued.value, LARGEST_GAUGE));
	if (running.family && running.sum.known)
		facts->in_flight =
			known_int((int64_t)fmin(running.sum.value, LARGEST_GAUGE) +
				  (running.family->includes_queued ? 0 : facts->queued.value));
	facts->refresh = running.family ? running.family->refresh : GAUGE_AT_ONCE;
	facts->tokens = sum_first_family(page, PURPOSE_TOKENS).sum;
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

static void note_quantiles_and_bounds(struct scraped_metric *facts,
				      const struct metric_family *family,
				      const struct page_row *rows, size_t count)
{
	for_each(row, rows, count) {
		if (row->part == PART_QUANTILE)
			note_quantile(facts, row->key, units_to_ms(row->value, family->unit_ns));
		if (row->part == PART_BUCKET && row->key > 0 && !facts->finest_ms.known)
			facts->finest_ms = known_real(units_to_ms(row->key, family->unit_ns));
	}
}

/*
 * Only the chosen family adds to the increases, but every family's counters are remembered,
 * because a later page may lack the chosen one.
 */
static void update_series(struct page_update *update, const struct page_row *rows, size_t count)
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
		note_quantiles_and_bounds(&update->facts->metrics[family->purpose], family, rows,
					  count);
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

static void update_all_series(struct page_update *update)
{
	const struct page_row *rows = update->page->rows;

	for (size_t first = 0, end = 0; first < update->page->row_count; first = end) {
		while (end < update->page->row_count && rows[end].family == rows[first].family &&
		       rows[end].labels == rows[first].labels)
			end++;
		update_series(update, rows + first, end - first);
	}
}

/* Makes this page's counters the remembered ones, together with those that it lacks. */
static void replace_counters(struct page_update *update)
{
	struct counter_deltas *before = update->before, *after = &update->after;
	size_t kept = 0;

	for (size_t i = 0; i < before->count; i++) {
		if (update->is_present[i] || kept++ >= KEPT_ABSENT_SERIES)
			series_counters_release(&before->series[i]);
		else
			*ARRAY_PUSH(after->series, after->count) = before->series[i];
	}
	array_sort(after->series, after->count, sizeof(struct series_counters),
		   series_counters_compare);
	free(before->series);
	*before = *after;
}

/*
 * Estimates the slowest request: the bound of the last bucket in use, but no more than the sum.
 * fmin() ignores a sum that is unknown (NaN).
 */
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

/*
 * Returns how long before they were counted the new samples of @metric can have begun. A toggle
 * within that time makes them count as neither running nor held.
 */
static double reach_ms(const struct page_update *update, enum metric metric)
{
	const struct histogram *own = &update->increases[metric].histogram;
	const struct histogram *requests = &update->increases[METRIC_REQUEST].histogram;
	double reach = slowest_ms(own);

	if (update->chosen[metric]->is_counted_late)
		reach = requests->count ? slowest_ms(requests) : own->sum_ms;
	return fmax(fmin(reach, VALUE_LONGEST_MS), 0);
}

void counter_deltas_update(struct counter_deltas *deltas, const struct page_parser *page,
			   struct scraped_page *facts,
			   struct metric_increase increases[METRIC_COUNT])
{
	struct page_update update = {
		.page = page,
		.before = deltas,
		.is_present = memory_alloc(deltas->count, sizeof(bool)),
		.facts = facts,
		.increases = increases,
	};

	*facts = (struct scraped_page){ .bad_lines = (int64_t)page->bad_lines };
	memset(increases, 0, METRIC_COUNT * sizeof(*increases));
	read_load(page, facts);
	update_all_series(&update);
	replace_counters(&update);
	free(update.is_present);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!update.chosen[metric])
			continue;
		facts->has_latency = true;
		text_format(facts->metrics[metric].family, sizeof(facts->metrics[metric].family),
			    "%s", update.chosen[metric]->name);
		increases[metric].reach_ms = reach_ms(&update, metric);
	}
	text_format(facts->remark, sizeof(facts->remark), "%s",
		    page_remarks_format(page, update.chosen).text);
}

void counter_deltas_clear(struct counter_deltas *deltas)
{
	for_each(counters, deltas->series, deltas->count)
		series_counters_release(counters);
	free(deltas->series);
	*deltas = (struct counter_deltas){ 0 };
}
