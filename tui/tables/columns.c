#include "tables/columns.h"

#include "qos/memory.h"
#include "tables/series_order.h"

const struct column_group column_groups[] = {
	{ "Processes (? is unknown, and - is none)", &process_columns },
	{ "Services", &service_columns },
	{ "GPUs", &hardware_columns },
	{ "Runlist", &gpu_user_columns },
	{ "Queues", &all_queue_columns },
	{ "Queues, in a process's view", &head_columns },
	{ "MQD: a queue's saved descriptor, which can lag the hardware", &mqd_columns },
	{ "QPs", &qp_columns },
	{ "RDMA ports", &port_columns },
	{ "RDMA counters", &counter_columns },
	{ "QPs by job and process", &qp_owner_columns },
	{ "Events", &event_columns },
};
const size_t column_group_count = ARRAY_SIZE(column_groups);

const struct slo_status *columns_worst_slo(const struct latency_series *series)
{
	const struct slo_status *worst = NULL, *unknown = NULL;

	for_each(slo, series->slos, series->slo_count) {
		if (!slo->met.known)
			unknown = unknown ?: slo;
		else if (series_order_badness(slo) > series_order_badness(worst))
			worst = slo;
	}
	return worst && (!worst->met.value || !unknown) ? worst : unknown;
}
