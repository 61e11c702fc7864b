/*
 * A service level objective (SLO) for latency, as --slo gives it: "ttft:p99<80ms". The latency
 * view shows whether each is met, and the governor and the simulator aim for them.
 */
#ifndef QOS_SLO_H
#define QOS_SLO_H

#include "qos/error.h"
#include "qos/latency.h"
#include "qos/settings.h"
#include "qos/strbuf.h"

struct slo {
	enum metric metric;
	double percent; /* of the requests must be within the limit; above 0 and below 100 */
	int64_t limit_ns;
};

/* Parses [METRIC:]pNN<DURATION, in upper or lower case and with any blanks. */
bool slo_parse(const char *text, struct slo *slo, struct error *error);
/* Checks a value of --slo without keeping it. */
bool slo_check(const char *text, struct error *error);

/* Parses all of @specs and drops repeats. On success, the caller must free() *@slos. */
bool slo_parse_all(const struct text_list *specs, struct slo **slos, size_t *count,
		   struct error *error);

/* Formats @slo without its metric: "p99<80ms". */
struct strbuf slo_format(const struct slo *slo);

#endif
