/*
 * Formats a snapshot as the Prometheus page that `serve --listen` serves. Each metrics_*.c file
 * holds the tables for one part of the snapshot, and page_writer.c turns the tables into text. The
 * metrics' names are a public interface.
 */
#ifndef EXPORT_METRICS_METRICS_H
#define EXPORT_METRICS_METRICS_H

#include "export/metrics/page_writer.h"

/* Returns the page's text. Release it with free(). */
char *metrics_format_page(const struct snapshot *snapshot);

/* The metrics_*.c files define these. */
extern const struct metric_group node_metric_group, source_metric_group, gpu_metric_group,
	card_metric_group, job_metric_group, latency_metric_group, slo_metric_group,
	governor_metric_group, service_metric_group, port_metric_group, qp_metric_group;

#endif
