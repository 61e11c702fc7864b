/*
 * The tables (see page_writer.h) of the Prometheus metrics for each service: where it runs, whether
 * it meets its SLOs, and what the governor does for it.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"

static void walk_services(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(service, snapshot->services, snapshot->service_count) {
		struct strbuf labels = page_writer_label(NULL, "service", service->name);

		page_writer_add_item(page, service, &labels);
	}
}

static void write_info(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct service *service = item;
	struct strbuf all = page_writer_label(labels, "acting", service->policy);

	page_writer_add_series(page, "", &all, known_real(1));
}

static void write_processes(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct service *service = item;

	page_writer_add_series(page, "", labels, known_real((double)service->pid_count));
}

static void write_gpus(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct service *service = item;

	for_each(gpu, service->gpus, service->gpu_count) {
		struct strbuf all = page_writer_number_label(labels, "gpu", *gpu);

		page_writer_add_series(page, "", &all, known_real(1));
	}
}

static void write_alarm(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct service *service = item;

	page_writer_add_series(page, "", labels, known_real(service->alarm != NULL));
}

static const struct exported_family service_families[] = {
	{ "service_info", "A service, and the policy that acts for it.", .write = write_info },
	{ "service_processes", "Its GPU processes.", .write = write_processes },
	{ "service_gpu", "1 for each GPU on which it has queues.", .write = write_gpus },
	{ "service_slo_met", "1 while it meets all of its objectives that are measured.",
	  MEMBER(struct service, slo_met) },
	{ "service_holding", "1 while an offline job is suspended for its sake.",
	  MEMBER(struct service, holding) },
	{ "service_requests_in_flight", "Its requests, as the acting policy counts them.",
	  MEMBER(struct service, in_flight) },
	{ "service_alarm", "1 while the governor has an alarm about it.", .write = write_alarm },
};
const struct metric_group service_metric_group = METRIC_GROUP(walk_services, service_families);
