/* A latency objective, as --slo gives it: "ttft:p99<80ms". */
#ifndef QOS_SLO_H
#define QOS_SLO_H

#include "qos/error.h"
#include "qos/latency.h"
#include "qos/settings.h"

struct slo {
	enum metric metric;
	double percent; /* of the requests, which must not take longer; above 0 and below 100 */
	int64_t limit_ns;
};

/* [METRIC:]pNN<DURATION, in any case and with any blanks. */
bool slo_parse(const char *text, struct slo *slo, struct error *error);
bool slo_check(const char *text, struct error *error);

/* Sets *@slos, to be released with free(), unless it fails. Repeats are dropped. */
bool slo_parse_all(const struct text_list *specs, struct slo **slos, size_t *count,
		   struct error *error);

struct slo_text {
	char text[64];
};

/* "p99<80ms", without the metric. */
struct slo_text slo_format(const struct slo *slo);

#endif
