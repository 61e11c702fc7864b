/*
 * Reads the metric and the unit out of a name, such as "latency_ms", "TTFT (s)" or "tpotMs". The
 * names are those of JSON keys, log fields and column headings, and the prefixes of
 * --latency-regex and --latency-metric.
 */
#ifndef LATENCY_STORE_FIELD_NAME_H
#define LATENCY_STORE_FIELD_NAME_H

#include "qos/latency.h"

/* How surely a name means a latency. If a line has two for one metric, the higher rank wins. */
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

/* Parses a name in any case and with any separators. An unknown name may still give a unit. */
struct field_name field_name_parse(const char *text, size_t length);

/*
 * If @spec starts with "METRIC:" or "METRIC_UNIT:", sets that metric and unit in @prefix and
 * returns what follows. Otherwise it returns @spec, and @prefix keeps its defaults.
 */
const char *field_name_parse_prefix(const char *spec, struct field_name *prefix);

#endif
