#include "export/metrics/metrics.h"

char *metrics_format_page(const struct snapshot *snapshot)
{
	static const struct metric_group *const groups[] = {
		&node_metric_group,    &source_metric_group,  &gpu_metric_group,
		&card_metric_group,    &job_metric_group,     &governor_metric_group,
		&service_metric_group, &latency_metric_group, &slo_metric_group,
		&port_metric_group,    &qp_metric_group,      NULL,
	};

	return page_writer_format(groups, snapshot);
}
