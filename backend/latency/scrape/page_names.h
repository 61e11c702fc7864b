/*
 * Keeps the few names from a metrics page that a remark may quote: the unknown families that
 * measure time, and the label sets that a family adds up. The page's text is not kept, so
 * page_parser.c notes them as they pass. page_remarks.c reads them.
 */
#ifndef LATENCY_SCRAPE_PAGE_NAMES_H
#define LATENCY_SCRAPE_PAGE_NAMES_H

#include "latency/scrape/exposition.h"
#include "qos/latency.h"

#define PAGE_MAX_TIMED_FAMILIES 64
#define PAGE_MAX_LABEL_SETS 8
#define PAGE_NAME_BYTES 128

/* The histograms and summaries whose names say that they measure time. */
struct timed_families {
	char names[PAGE_MAX_TIMED_FAMILIES][PAGE_NAME_BYTES];
	size_t count;
	bool has_more;
};

/* The different label sets of one family that have counted a request. */
struct label_sets {
	uint64_t hashes[PAGE_MAX_LABEL_SETS];
	size_t count, listed;
	char list[200]; /* `listed` of them, each written as --latency-metric takes it */
};

/* Notes the family of @sample if that is the sum of a timed one. */
void timed_families_note(struct timed_families *timed, const struct exposition_sample *sample);

/* Notes the labels of @sample, or just @only_label, unless a set with that @hash was noted. */
void label_sets_note(struct label_sets *sets, uint64_t hash, const struct exposition_sample *sample,
		     const char *only_label);

#endif
