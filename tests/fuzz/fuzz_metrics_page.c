/*
 * Fuzzes the parsing and subtracting of metrics pages. The input is the successive pages of one
 * server, with a form feed between them.
 */
#include <math.h>

#include "fuzz.h"
#include "latency/scrape/counter_deltas.h"
#include "latency/store/distribution.h"
#include "qos/memory.h"

static void check_increase(struct metric_increase *increase)
{
	struct latency_stats stats = histogram_stats(&increase->histogram);
	struct latency_series series = { 0 };
	struct arena arena = { 0 };

	assert(stats.count >= 0 && increase->reach_ms >= 0);
	assert(!stats.mean_ms.known || (isfinite(stats.mean_ms.value) && stats.mean_ms.value >= 0));
	assert(!stats.p99_ms.known || isfinite(stats.p99_ms.value));
	distribution_report(&increase->histogram, &series, &arena);
	assert(series.bin_count <= LATENCY_MAX_BINS);
	for_each(bin, series.distribution, series.bin_count)
		assert(bin->count >= 0 && bin->count <= stats.count);
	arena_clear(&arena);
	histogram_clear(&increase->histogram);
}

static void read_page(struct counter_deltas *deltas, const struct known_metrics *known, char *bytes,
		      size_t size)
{
	struct metric_increase increases[METRIC_COUNT];
	struct error error = { 0 };
	struct scraped_page facts;
	struct page_parser page;

	page_parser_start(&page, known);
	if (page_parser_feed(&page, bytes, size / 2, &error) &&
	    page_parser_feed(&page, bytes + size / 2, size - size / 2, &error) &&
	    page_parser_finish(&page, &error)) {
		counter_deltas_update(deltas, &page, &facts, increases);
		fuzz_check_clean(facts.remark);
		for_each(increase, increases, METRIC_COUNT)
			check_increase(increase);
	}
	fuzz_check_clean(error.text);
	page_parser_release(&page);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_copy(bytes, size), *named = "ttft:a";
	struct error error;
	struct known_metrics *known = known_metrics_new(&(struct text_list){ &named, 1 }, &error);
	struct counter_deltas deltas = { 0 };

	for (size_t start = 0, end; start < size; start = end + 1) {
		const char *mark = memchr(text + start, '\f', size - start);

		end = mark ? (size_t)(mark - text) : size;
		read_page(&deltas, known, text + start, end - start);
	}
	counter_deltas_clear(&deltas);
	known_metrics_free(known);
	free(text);
	return 0;
}
