/*
 * The source that raises an event when a hold first shows that it helps, and when it ends. It reads
 * only the draft, and runs after the verdicts of `serve` have been merged into a console's own.
 */
#ifndef LATENCY_VERDICT_VERDICT_EVENTS_H
#define LATENCY_VERDICT_VERDICT_EVENTS_H

#include "snapshot/source.h"

struct source *verdict_events_source_open(struct events *events);

#endif
