/*
 * Gets the bytes of one metrics page for a scraper: from a file, or over HTTP through the
 * unprivileged helper gputop-qos-net. The helper is kept between pages, and started again when it
 * has died or hangs. Only the scraper's thread uses a fetcher.
 */
#ifndef LATENCY_SCRAPE_FETCHER_H
#define LATENCY_SCRAPE_FETCHER_H

#include "base/net_helper.h"
#include "latency/scrape/page_parser.h"
#include "latency/scrape/url.h"

/* Set `url`, `token_path`, `ca_path` and `cancel_fd`, and zero the rest. */
struct fetcher {
	struct url url;
	char *token_path, *ca_path; /* either may be NULL */
	int cancel_fd; /* another thread makes it readable to end a wait for the helper */
	struct child helper;
	struct endpoint peer; /* the server that was last reached */
};

/*
 * Feeds the whole page to @page. It blocks for a few seconds at most, unless a file system hangs.
 */
bool fetcher_get(struct fetcher *fetcher, struct page_parser *page, struct error *error);
/* Ends the helper, if one runs. The fetcher can still be used. */
void fetcher_stop(struct fetcher *fetcher);

#endif
