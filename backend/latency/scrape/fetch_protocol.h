/* What passes between gputop-qos and the `fetch` mode of gputop-qos-net. */
#ifndef LATENCY_SCRAPE_FETCH_PROTOCOL_H
#define LATENCY_SCRAPE_FETCH_PROTOCOL_H

#include "base/endpoint.h"

#define FETCH_MODE "fetch"
#define FETCH_URL_BYTES 2048
#define FETCH_TOKEN_BYTES 8192
#define FETCH_CHUNK_BYTES 32768
#define FETCH_TIMEOUT_S 5

struct fetch_request {
	char url[FETCH_URL_BYTES];
	char token[FETCH_TOKEN_BYTES]; /* may be empty */
};

/* A request is answered by frames, of which the last is FETCH_REPLY_DONE or FETCH_REPLY_FAILED. */
enum fetch_reply_kind {
	FETCH_REPLY_DATA,
	FETCH_REPLY_PEER,   /* a struct endpoint: who was reached */
	FETCH_REPLY_DONE,   /* empty */
	FETCH_REPLY_FAILED, /* "cause; fix" */
};

struct frame_header {
	uint32_t kind, length;
};

#endif
