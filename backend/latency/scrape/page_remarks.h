/*
 * Words what the operator should know about a metrics page: what is missing or doubtful, and the
 * option that settles it. An option is spelled out only if the page leaves no choice.
 */
#ifndef LATENCY_SCRAPE_PAGE_REMARKS_H
#define LATENCY_SCRAPE_PAGE_REMARKS_H

#include "latency/scrape/page_parser.h"
#include "qos/strbuf.h"

/* Returns the remarks, which may be empty. @chosen has each metric's family, or NULL. */
struct strbuf page_remarks_format(const struct page_parser *page,
				  const struct metric_family *const chosen[METRIC_COUNT]);

#endif
