#include "helpers/verbs/probe_print.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

static const char *or_unknown(const char *text)
{
	return text ? text : "?";
}

static void print_path(const struct probe_report *report)
{
	printf("Port  %s/%" PRId64 ", %s, GID %s (index %" PRId64 ")", report->device,
	       report->port.value, report->link_layer, or_unknown(report->gid),
	       report->gid_index.value);
	if (report->lid.known)
		printf(", LID %" PRId64, report->lid.value);
	if (report->mode == PROBE_LOOPBACK)
		printf("\nPath  loopback, which tests no cable or switch");
	else
		printf("\nPath  %s %s", report->mode == PROBE_CLIENT ? "to" : "echoing for",
		       or_unknown(report->peer));
	if (report->mtu_bytes.known)
		printf("; MTU %" PRId64 ", %d-byte messages", report->mtu_bytes.value,
		       report->size_bytes);
	putchar('\n');
}

static void print_times(const struct probe_times *times)
{
	const struct opt_real values[] = { times->min_us, times->p50_us, times->p90_us,
					   times->p99_us, times->max_us };

	printf(" %8" PRId64, times->round_trips);
	for_each(value, values, ARRAY_SIZE(values)) {
		if (value->known)
			printf(" %8.*f", value->value < 1000 ? 2 : 0, value->value);
		else
			printf(" %8s", "-");
	}
	putchar('\n');
}

static void print_qps(const struct probe_report *report)
{
	printf("\n%8s %8s %-5s %8s %8s %8s %8s %8s %8s\n", "LQPN", "RQPN", "STATE", "TRIPS",
	       "MIN us", "P50 us", "P90 us", "P99 us", "MAX us");
	for_each(qp, report->qps, report->qp_count) {
		char rqpn[24] = "-";

		if (qp->rqpn.known)
			text_format(rqpn, sizeof(rqpn), "%" PRId64, qp->rqpn.value);
		printf("%8" PRId64 " %8s %-5s", qp->lqpn, rqpn,
		       or_unknown(enum_word(&qp_state_names, qp->state)));
		print_times(&qp->times);
	}
	printf("%8s %14s", "all", "");
	print_times(&report->times);
}

void probe_print_report(const struct probe_report *report, bool as_json)
{
	if (as_json) {
		char *json = probe_report_to_json(report);

		puts(json);
		free(json);
		return;
	}
	if (report->device)
		print_path(report);
	if (report->qp_count)
		print_qps(report);
	if (!report->failure)
		puts("\nPassed: every message was verified.");
}
