/*
 * Serves snapshots to Prometheus as /metrics, for `serve --listen`. This process opens the port
 * and formats the page; the unprivileged helper gputop-qos-net speaks HTTP. No call waits for a
 * client, and all must come from one thread.
 */
#ifndef QOS_EXPORTER_H
#define QOS_EXPORTER_H

#include "qos/snapshot.h"

/*
 * Opens the port and starts the helper. @address is "127.0.0.1:9840", "[::1]:9840", "NAME:9840"
 * or, for every address, ":9840".
 */
struct exporter *exporter_open(const char *address, struct error *error);
/* Accepts NULL. */
void exporter_close(struct exporter *exporter);

/* Returns the page's URL, with the real port if port 0 was asked for. */
const char *exporter_url(const struct exporter *exporter);

/*
 * Makes @snapshot the page that is served. After @stale_ns on the system clock, clients get status
 * 503 until a newer one is published.
 */
void exporter_publish(struct exporter *exporter, const struct snapshot *snapshot, int64_t stale_ns);

/*
 * Replaces a helper that has died or hangs, after a pause that grows if that keeps happening. Call
 * it about once a second. Returns false, and sets @trouble, once for each such failure.
 */
bool exporter_supervise(struct exporter *exporter, struct error *trouble);

#endif
