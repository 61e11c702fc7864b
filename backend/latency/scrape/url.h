/* The URL of a metrics page. */
#ifndef LATENCY_SCRAPE_URL_H
#define LATENCY_SCRAPE_URL_H

#include "latency/scrape/fetch_protocol.h"
#include "qos/error.h"

struct url {
	bool is_file;
	char target[FETCH_URL_BYTES]; /* a path, or the URL with its credentials: never show it */
	char shown[FETCH_URL_BYTES];
};

/* Whether @text is meant as a URL, be it one that we refuse. */
bool url_looks_like_url(const char *text);

/* A URL without a path gets /metrics. The error repeats nothing of @text. */
bool url_parse(const char *text, struct url *url, struct error *error);

#endif
