/* What the name of a value says about it: "latency_ms", "TTFT (s)", "tpotMs". */
#ifndef LATENCY_STORE_FIELD_NAME_H
#define LATENCY_STORE_FIELD_NAME_H

#include "qos/latency.h"

/* Of two names for one metric in a line, the higher counts. */
enum field_name_rank {
	FIELD_NAME_UNKNOWN,
	FIELD_NAME_VAGUE, /* "duration" */
	FIELD_NAME_PRECISE
};

struct field_name {
	enum field_name_rank rank;
	enum metric metric;
	int64_t unit_ns; /* 0 if it names no unit */
};

struct field_name field_name_parse(const char *text, size_t length);

/* Returns what follows "METRIC:" or "METRIC_UNIT:", and changes in @prefix what that names. */
const char *field_name_parse_prefix(const char *spec, struct field_name *prefix);

#endif
