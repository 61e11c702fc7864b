/*
 * Words the sentence with which `inspect` ends. Processes that are doing the same share a clause,
 * and the few that differ are named, because they are where to look next. The packets do not say
 * whether a kernel is running, so the sentence says only that it is at the head of a queue.
 */
#ifndef TOOLS_INSPECT_SUMMARY_H
#define TOOLS_INSPECT_SUMMARY_H

#include "qos/inspect.h"
#include "qos/strbuf.h"

struct strbuf summary_write(const struct inspection *inspection);

#endif
