/*
 * Parses a Prometheus metrics page as its bytes arrive, and keeps only the samples of the families
 * in known_metrics.h. A page can have 32 MiB, so its text is never kept. The result is a sorted
 * array of rows, which counter_deltas.c compares with the page before.
 */
#ifndef LATENCY_SCRAPE_PAGE_PARSER_H
#define LATENCY_SCRAPE_PAGE_PARSER_H

#include "base/lines.h"
#include "latency/scrape/known_metrics.h"
#include "latency/scrape/page_names.h"

/* One sample that was kept. */
struct page_row {
	uint64_t labels; /* a hash of all its labels but those that make `key` */
	uint32_t family; /* an index into known_metrics.families */
	uint32_t line;
	enum family_part part;
	double key; /* the value of `le` or `quantile`, a hash of the process's ranks, or 0 */
	double value;
};

struct page_parser {
	const struct known_metrics *known;
	struct lines lines;
	/* page_parser_finish() sorts these by family, labels, part and key, and drops repeats. */
	struct page_row *rows;
	size_t row_count;
	size_t bytes, samples, bad_lines;
	char bad_line[128];	       /* the first one's number and fault, but none of its text */
	struct timed_families timed;   /* noted only until a known family comes */
	struct label_sets *label_sets; /* for each family, if adding them up is in doubt */
};

/* Begins a page. @known must outlive it, and page_parser_release() must follow. */
void page_parser_start(struct page_parser *page, const struct known_metrics *known);
/* Parses the next bytes, and changes them. It fails once the page exceeds LIMIT_PAGE_BYTES. */
bool page_parser_feed(struct page_parser *page, char *bytes, size_t count, struct error *error);
/* Ends the page and sorts its rows. It fails if the page is empty or no metrics page at all. */
bool page_parser_finish(struct page_parser *page, struct error *error);
void page_parser_release(struct page_parser *page);

/* Fails, with the message for the operator, if @bytes exceeds LIMIT_PAGE_BYTES. */
bool page_parser_check_size(uint64_t bytes, struct error *error);

#endif
