/* Reads a metrics page as its bytes arrive, and keeps only what the catalog asks for. */
#ifndef LATENCY_SCRAPE_PAGE_PARSER_H
#define LATENCY_SCRAPE_PAGE_PARSER_H

#include "base/lines.h"
#include "latency/scrape/known_metrics.h"

struct page_row {
	uint64_t labels; /* a hash of all but le and quantile */
	uint32_t family; /* its place in the catalog */
	uint32_t line;
	enum family_part part;
	double key; /* the bound or the quantile */
	double value;
};

struct page_parser {
	const struct known_metrics *known;
	struct lines lines;
	/* Once finished: by family, labels, part and key, and without repeats. */
	struct page_row *rows;
	size_t row_count;
	size_t bytes, samples, bad_lines;
	char bad_line[128];   /* the first one's number and fault, but none of its text */
	char suggestion[128]; /* a family that could be named */
};

void page_parser_start(struct page_parser *page, const struct known_metrics *known);
/* Changes @bytes. Fails past the limit of a page's size. */
bool page_parser_feed(struct page_parser *page, char *bytes, size_t count, struct error *error);
/* Fails if it is no metrics page at all. */
bool page_parser_finish(struct page_parser *page, struct error *error);
void page_parser_release(struct page_parser *page);

/* Refuses a size past the limit. */
bool page_parser_check_size(uint64_t bytes, struct error *error);

#endif
