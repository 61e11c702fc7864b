/* Which families of a page hold what we want: those that were named, then those of known servers.
 */
#ifndef LATENCY_SCRAPE_KNOWN_METRICS_H
#define LATENCY_SCRAPE_KNOWN_METRICS_H

#include "latency/scrape/exposition.h"
#include "qos/error.h"
#include "qos/latency.h"
#include "qos/settings.h"

/* What a family is read for. The first ones are those of enum metric. */
enum family_purpose {
	PURPOSE_REQUEST = METRIC_REQUEST,
	PURPOSE_TTFT = METRIC_TTFT,
	PURPOSE_TPOT = METRIC_TPOT,
	PURPOSE_RUNNING = METRIC_COUNT,
	PURPOSE_QUEUED,
	PURPOSE_TOKENS,
};

struct metric_family {
	enum family_purpose purpose;
	const char *name;	/* of a histogram, a summary or a single value; or a pair's sum */
	const char *count_name; /* of a pair */
	int64_t unit_ns;
	bool is_counted_late; /* when its request ends, however long that took */

	/* The rest is for the catalog to set. */
	size_t name_length, count_name_length;
	bool is_named, has_assumed_unit;
	const struct exposition_sample *filter; /* labels that a sample must have; may be NULL */
};

/* Of several families for one purpose, only the first that a page has is read. */
struct known_metrics {
	struct metric_family *families;
	size_t count;
	struct arena *arena;
};

/* Each of @specs is [METRIC[_UNIT]:]NAME[/COUNT_NAME][{LABEL="VALUE",...}]. */
struct known_metrics *known_metrics_new(const struct text_list *specs, struct error *error);
void known_metrics_free(struct known_metrics *known);

enum family_part {
	PART_NONE,
	PART_VALUE,
	PART_COUNT,
	PART_SUM,
	PART_BUCKET,
	PART_QUANTILE,
};

enum family_part known_metrics_match(const struct metric_family *family,
				     const struct exposition_sample *sample);

/* The time unit that a name spells out, or 0. */
int64_t known_metrics_unit_of(const char *name);

#endif
