/* Gets one page: from a file, or through gputop-qos-net, which it starts as often as needed. */
#ifndef LATENCY_SCRAPE_FETCHER_H
#define LATENCY_SCRAPE_FETCHER_H

#include "base/net_helper.h"
#include "latency/scrape/page_parser.h"
#include "latency/scrape/url.h"

/* Set the first four members, and zero the rest. The two paths may be NULL. */
struct fetcher {
	struct url url;
	char *token_path, *ca_path;
	int cancel_fd; /* ends a wait by being readable */
	struct child helper;
	struct endpoint peer; /* the last that was reached */
};

/* Feeds @page. It blocks: for a few seconds at most, unless a file system hangs. */
bool fetcher_get(struct fetcher *fetcher, struct page_parser *page, struct error *error);
void fetcher_stop(struct fetcher *fetcher);

#endif
