/* Finds the latency sources that verdicts and reports must treat as services of their own. */
#ifndef SNAPSHOT_SOURCE_OWNERS_H
#define SNAPSHOT_SOURCE_OWNERS_H

#include "qos/snapshot.h"

/*
 * Returns whether the requests of the latency source named @source count for no service, as all do
 * in an old recording. That is false of the gate's sum while each service has its own part of it.
 */
bool source_lacks_service(const struct snapshot *snapshot, const char *source);

#endif
