/*
 * The messages between a fetcher (fetcher.c) and gputop-qos-net in its `fetch` mode. Each message
 * is one datagram: see base/child_message.h. The fetcher sends a request, and the helper answers
 * with a run of replies, of which the last says how the fetch ended.
 */
#ifndef LATENCY_SCRAPE_FETCH_PROTOCOL_H
#define LATENCY_SCRAPE_FETCH_PROTOCOL_H

#include <stddef.h>

#include "base/endpoint.h"

#define FETCH_MODE "fetch"
#define FETCH_URL_BYTES 2048
#define FETCH_TOKEN_BYTES 8192
#define FETCH_CHUNK_BYTES 32768
/* The helper gives a server this long for a whole page. */
#define FETCH_TIMEOUT_S 5

struct fetch_request {
	char url[FETCH_URL_BYTES];
	char token[FETCH_TOKEN_BYTES]; /* a bearer token, or empty for none */
};

enum fetch_reply_kind {
	FETCH_REPLY_DATA, /* carries the next bytes of the page */
	FETCH_REPLY_PEER, /* carries a struct endpoint: the server that was reached */
	/* Each of the following ends the answer. */
	FETCH_REPLY_DONE,      /* the page is complete */
	FETCH_REPLY_FAILED,    /* carries a message, as "cause; fix", without a NUL */
	FETCH_REPLY_TOO_LARGE, /* the server announced more than LIMIT_PAGE_BYTES */
};

/* Only as much of `bytes` is sent as is used, so the datagram's length gives their number. */
struct fetch_reply {
	uint32_t kind; /* an enum fetch_reply_kind */
	char bytes[FETCH_CHUNK_BYTES];
};

#define FETCH_REPLY_HEADER_BYTES offsetof(struct fetch_reply, bytes)

#endif
