/*
 * The list of the Prometheus metric families that hold latency or load: first those that the
 * operator named with --latency-metric, then those of vLLM, SGLang, TGI, Triton, llama.cpp and
 * Dynamo. The page parser keeps only the samples that match one.
 *
 * A family is a histogram, a summary, a single value, or a pair: two counters with unrelated
 * names, of which one sums the time and the other counts the requests.
 */
#ifndef LATENCY_SCRAPE_KNOWN_METRICS_H
#define LATENCY_SCRAPE_KNOWN_METRICS_H

#include "latency/scrape/exposition.h"
#include "latency/store/gauge_refresh.h"
#include "qos/error.h"
#include "qos/latency.h"
#include "qos/settings.h"

/* What a family is read for. The three latencies have the values of enum metric. */
enum family_purpose {
	PURPOSE_REQUEST = METRIC_REQUEST,
	PURPOSE_TTFT = METRIC_TTFT,
	PURPOSE_TPOT = METRIC_TPOT,
	PURPOSE_RUNNING = METRIC_COUNT, /* the requests that are being served */
	PURPOSE_QUEUED,			/* the requests that wait */
	PURPOSE_TOKENS,			/* all tokens generated so far */
};

struct metric_family {
	enum family_purpose purpose;
	const char *name;	/* for a pair, the name of its sum */
	const char *count_name; /* NULL unless it is a pair */
	int64_t unit_ns;
	bool is_counted_late;	    /* a value is counted only when its whole request ends */
	bool includes_queued;	    /* its running requests include those that wait */
	enum gauge_refresh refresh; /* of its running requests */
	/* The label that tells apart models which may call each other; may be NULL. */
	const char *model_label;
	/* A sample in which this label is not empty is part of a total, and is left out. */
	const char *part_label;
	bool is_repeated_by_ranks; /* each process of a parallel model reports the same requests */

	/* known_metrics_new() sets the members below. */
	size_t name_length, count_name_length;
	bool is_named;				/* by --latency-metric */
	bool has_assumed_unit;			/* nothing gave its unit, so seconds are assumed */
	bool has_assumed_metric;		/* it was named without a metric */
	bool has_assumed_labels;		/* it was named without braces */
	const struct exposition_sample *filter; /* labels that a sample must have; may be NULL */
};

/* Of several families for one purpose, only the first that a page has is read. */
struct known_metrics {
	struct metric_family *families;
	size_t count;
	struct arena *arena;
};

/* Builds the list. Each of @specs is [METRIC[_UNIT]:]NAME[/COUNT_NAME][{LABEL="VALUE",...}]. */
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

/* Rules out most families at the cost of one comparison, which counts on a large page. */
static inline bool known_metrics_may_match(const struct metric_family *family,
					   const struct exposition_sample *sample)
{
	return family->name[0] == sample->name[0] || family->is_named;
}

/* Returns which part of @family @sample is, or PART_NONE if it does not belong to it. */
enum family_part known_metrics_match(const struct metric_family *family,
				     const struct exposition_sample *sample);

/* Returns whether a family's name says that it measures time. */
bool known_metrics_is_timed(const char *name);
/* Returns the metric that a family's name says it measures, or METRIC_COUNT if it does not say. */
enum metric known_metrics_metric_of(const char *name);

#endif
