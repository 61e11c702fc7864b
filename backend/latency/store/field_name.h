/* What the name of a value says about it: "latency_ms", "TTFT (s)", "tpotMs". */
#ifndef LATENCY_STORE_FIELD_NAME_H
#define LATENCY_STORE_FIELD_NAME_H

#include "qos/latency.h"

/* Of two names for one metric in a line, the higher counts. */
enum label_rank {
	LABEL_UNKNOWN,
	LABEL_VAGUE, /* "duration" */
	LABEL_PRECISE
};

struct label {
	enum label_rank rank;
	enum metric metric;
	int64_t unit_ns; /* 0 if it names no unit */
};

struct label label_parse(const char *text, size_t length);

/* Returns what follows "METRIC:" or "METRIC_UNIT:", and changes in @prefix what that names. */
const char *label_take_prefix(const char *spec, struct label *prefix);

#endif
