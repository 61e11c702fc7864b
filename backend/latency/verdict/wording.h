/* Puts the verdict on a hold into one sentence for the operator. */
#ifndef LATENCY_VERDICT_WORDING_H
#define LATENCY_VERDICT_WORDING_H

#include "qos/strbuf.h"
#include "qos/verdict.h"

/* @others is the number of other jobs on the same GPUs whose holds began at the same moment. */
struct strbuf wording_format(const struct verdict *verdict, size_t others);

#endif
