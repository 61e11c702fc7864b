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
	int64_t unit_ns;   /* 0 if it names no unit */
	const char *name;  /* its usual spelling, without the unit; NULL if it is unknown */
	bool is_only_unit; /* it says no more than "ms", "unit: ms" or "time (ms)" does */
};

/* Parses a name in any case and with any separators. An unknown name may still give a unit. */
struct field_name field_name_parse(const char *text, size_t length);

/* Returns whether @name is "duration" or "elapsed", which need not be those of a request. */
bool field_name_fits_anything(const struct field_name *name);

/* Returns whether @word is in @list, whose words are in lower case with one space between them. */
bool field_name_is_among(const char *word, size_t length, const char *list);

/* Returns whether @word marks a statistic, a limit or a setting, as "p99" and "target" do. */
bool field_name_is_summary(const char *word, size_t length);

/* These return whether a part of a name, as in "slo_config", is such a word, or is a statistic. */
bool field_name_has_summary(const char *text, size_t length);
bool field_name_has_statistic(const char *text, size_t length);

/*
 * If @spec starts with "METRIC:" or "METRIC_UNIT:", sets that metric and unit in @prefix and
 * returns what follows. Otherwise it returns @spec, and @prefix keeps its defaults.
 */
const char *field_name_parse_prefix(const char *spec, struct field_name *prefix);

#endif
