/* Reads a metrics page as its bytes arrive, and keeps only what the catalog asks for. */
#ifndef LATENCY_SCRAPE_PAGE_PARSER_H
#define LATENCY_SCRAPE_PAGE_PARSER_H

#include "base/lines.h"
#include "latency/scrape/known_metrics.h"

struct intake_row {
	uint64_t labels; /* a hash of all but le and quantile */
	uint32_t family; /* its place in the catalog */
	uint32_t line;
	enum part part;
	double key; /* the bound or the quantile */
	double value;
};

struct intake {
	const struct catalog *catalog;
	struct lines lines;
	/* Once finished: by family, labels, part and key, and without repeats. */
	struct intake_row *rows;
	size_t row_count;
	size_t bytes, samples, bad_lines;
	char bad_line[128];   /* the first one's number and fault, but none of its text */
	char suggestion[128]; /* a family that could be named */
};

void intake_start(struct intake *page, const struct catalog *catalog);
/* Changes @bytes. Fails past the limit of a page's size. */
bool intake_feed(struct intake *page, char *bytes, size_t count, struct error *error);
/* Fails if it is no metrics page at all. */
bool intake_finish(struct intake *page, struct error *error);
void intake_release(struct intake *page);

/* Refuses a size past the limit. */
bool intake_check_size(uint64_t bytes, struct error *error);

#endif
