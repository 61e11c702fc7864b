/* A snapshot as a Prometheus page. */
#ifndef EXPORT_METRICS_METRICS_H
#define EXPORT_METRICS_METRICS_H

#include "export/metrics/page_writer.h"

/* Release it with free(). */
char *metrics_format_page(const struct snapshot *snapshot);

extern const struct metric_group node_metric_group, source_metric_group, gpu_metric_group,
	card_metric_group, job_metric_group, latency_metric_group, slo_metric_group,
	governor_metric_group, port_metric_group, qp_metric_group;

#endif
