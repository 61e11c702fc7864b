/* Serves snapshots as /metrics, through a helper without privilege. No call waits for it. */
#ifndef QOS_EXPORTER_H
#define QOS_EXPORTER_H

#include "qos/snapshot.h"

/* @address is "127.0.0.1:9840", "[::1]:9840", "NAME:9840" or, for every address, ":9840". */
struct exporter *exporter_open(const char *address, struct error *error);
/* Accepts NULL. */
void exporter_close(struct exporter *exporter);

/* With the real port, if 0 was asked for. */
const char *exporter_url(const struct exporter *exporter);

/* After @stale_ns on the system clock the answer is 503, unless a newer one has come. */
void exporter_publish(struct exporter *exporter, const struct snapshot *snapshot, int64_t stale_ns);

/* Call it about once a second. It replaces a helper that died or hangs, and then returns false. */
bool exporter_supervise(struct exporter *exporter, struct error *trouble);

#endif
