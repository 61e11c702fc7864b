/*
 * The reading end of the status socket (qos/status_server.h). A thread of its own keeps the newest
 * snapshot of `serve`, and connects again whenever the connection is lost.
 */
#ifndef EXPORT_STATUS_STATUS_READER_H
#define EXPORT_STATUS_STATUS_READER_H

#include "snapshot/events.h"

enum status_reader_state {
	STATUS_READER_CONNECTING, /* the first attempt has no outcome yet */
	STATUS_READER_OK,
	STATUS_READER_NO_SERVE,
	STATUS_READER_DENIED,
	STATUS_READER_BROKEN, /* `serve` has crashed, does not answer, or is not understood */
};

struct status_reading {
	enum status_reader_state state;
	const struct snapshot *snapshot; /* only under STATUS_READER_OK; the caller releases it */
	const char *reason;		 /* otherwise a constant "cause; fix" */
};

/* The events of `serve` are added to @events, unless that is NULL. */
struct status_reader *status_reader_open(const char *path, struct events *events);
void status_reader_close(struct status_reader *reader);

/* Waits for up to @timeout_ns, but only for the outcome of the first attempt. */
struct status_reading status_reader_get(struct status_reader *reader, int64_t timeout_ns);

#endif
