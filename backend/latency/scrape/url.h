/*
 * Parses the URL of a metrics page, as --latency gives it, into the form that is fetched and a
 * form without secrets that may be shown. It does not use libcurl, which must stay out of the
 * process that runs as root.
 */
#ifndef LATENCY_SCRAPE_URL_H
#define LATENCY_SCRAPE_URL_H

#include "latency/scrape/fetch_protocol.h"
#include "qos/error.h"

struct url {
	bool is_file;
	char target[FETCH_URL_BYTES]; /* a path, or the URL with its credentials: never show it */
	char shown[FETCH_URL_BYTES];  /* without credentials, and with the query's values hidden */
};

/* Returns whether @text is meant as a URL and not as a file, even if url_parse() refuses it. */
bool url_looks_like_url(const char *text);

/*
 * Parses @text, and adds /metrics if it has no path. An error never quotes @text, which may hold a
 * password.
 */
bool url_parse(const char *text, struct url *url, struct error *error);

#endif
