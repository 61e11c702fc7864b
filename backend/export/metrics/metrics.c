#include "export/metrics/metrics.h"

char *metrics_from_snapshot(const struct snapshot *snapshot)
{
	static const struct subject *const subjects[] = {
		&node_subject,
		&source_subject,
		&gpu_subject,
		&card_subject,
		&job_subject,
		&governor_subject,
		&latency_subject,
		&slo_subject,
		&port_subject,
		&qp_subject,
		NULL,
	};

	return page_write(subjects, snapshot);
}
