/* A form feed parts the pages of one server. */
#include <math.h>

#include "fuzz.h"
#include "latency/scrape/counter_deltas.h"
#include "latency/store/distribution.h"
#include "qos/memory.h"

static void check(struct increase *increase)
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

static void read_page(struct ledger *ledger, const struct catalog *catalog, char *bytes,
		      size_t size)
{
	struct increase increases[METRIC_COUNT];
	struct error error = { 0 };
	struct page_facts facts;
	struct intake page;

	intake_start(&page, catalog);
	if (intake_feed(&page, bytes, size / 2, &error) &&
	    intake_feed(&page, bytes + size / 2, size - size / 2, &error) &&
	    intake_finish(&page, &error)) {
		ledger_update(ledger, &page, &facts, increases);
		fuzz_check_clean(facts.remark);
		for_each(increase, increases, METRIC_COUNT)
			check(increase);
	}
	fuzz_check_clean(error.text);
	intake_release(&page);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_copy(bytes, size), *named = "ttft:a";
	struct error error;
	struct catalog *catalog = catalog_new(&(struct text_list){ &named, 1 }, &error);
	struct ledger ledger = { 0 };

	for (size_t start = 0, end; start < size; start = end + 1) {
		const char *mark = memchr(text + start, '\f', size - start);

		end = mark ? (size_t)(mark - text) : size;
		read_page(&ledger, catalog, text + start, end - start);
	}
	ledger_clear(&ledger);
	catalog_free(catalog);
	free(text);
	return 0;
}
