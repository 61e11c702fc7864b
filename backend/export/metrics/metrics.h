/* A snapshot as a Prometheus page. */
#ifndef EXPORT_METRICS_METRICS_H
#define EXPORT_METRICS_METRICS_H

#include "export/metrics/page_writer.h"

/* Release it with free(). */
char *metrics_from_snapshot(const struct snapshot *snapshot);

extern const struct subject node_subject, source_subject, gpu_subject, card_subject, job_subject,
	latency_subject, slo_subject, governor_subject, port_subject, qp_subject;

#endif
