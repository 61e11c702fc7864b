/*
 * A --latency SOURCE that is the URL of a Prometheus metrics page. A scraper (scraper.h) reads the
 * page on a thread of its own. In each sampling pass this input moves what was counted into the
 * store, words the scraper's status for the operator, and looks for the processes behind the URL.
 */
#ifndef LATENCY_SCRAPE_URL_INPUT_H
#define LATENCY_SCRAPE_URL_INPUT_H

#include "latency/scrape/url.h"
#include "latency/store/input.h"

/* Fails only for a bad --latency-metric. The server need not be running yet. */
struct latency_input *url_input_open(const struct input_context *context, const struct url *url,
				     struct error *error);

#endif
