#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "console/words.h"
#include "qos/memory.h"
#include "qos/probe.h"
#include "qos/text.h"

static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
	stop_signal = number;
}

/* A second signal ends us at once, as during a name lookup, and the kernel then cleans up. */
static void catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND }, old;

	for_each(number, signals, ARRAY_SIZE(signals))
		if (sigaction(*number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(*number, &action, NULL);
}

static void announce(const char *address)
{
	fprintf(stderr, "gputop-qos: listening on %s for one client\n", address);
}

static void print_path(const struct probe_report *report)
{
	printf("Port  %s/%" PRId64 ", %s, GID %s (index %" PRId64 ")", report->device,
	       report->port.value, report->link_layer, words_known(report->gid),
	       report->gid_index.value);
	if (report->lid.known)
		printf(", LID %" PRId64, report->lid.value);
	if (report->mode == PROBE_LOOPBACK)
		printf("\nPath  loopback, which tests no cable or switch");
	else
		printf("\nPath  %s %s", report->mode == PROBE_CLIENT ? "to" : "echoing for",
		       words_known(report->peer));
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
		       words_known(enum_word(&qp_state_names, qp->state)));
		print_times(&qp->times);
	}
	printf("%8s %14s", "all", "");
	print_times(&report->times);
}

static void print(const struct probe_report *report, bool as_json)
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

static int run(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;
	struct probe_request request = { &settings->probe, settings->listen, announce,
					 &stop_signal };

	if (settings->demo || settings->root || settings->replay) {
		error_set(error, STATUS_USAGE,
			  "rdma-probe sends real packets; leave out --demo, --root and --replay");
		return STATUS_USAGE;
	}
	catch_signals();
	struct probe_report *report = probe_run(&request, error);

	if (!report)
		return (int)error->status;
	int status = report->failure ? STATUS_FAILED : STATUS_DONE;

	print(report, settings->json);
	if (report->failure) {
		/* So that the cause comes last where both streams go to one file. */
		fflush(stdout);
		error_set(error, STATUS_FAILED, "rdma-probe failed at step %s: %s",
			  report->failure->step, report->failure->cause);
	}
	probe_report_free(report);
	return status;
}

const struct command rdma_probe_command = {
	.name = "rdma-probe",
	.usage = "[--json] [--qps N] [--size BYTES] [--listen ADDRESS | --connect HOST]",
	.summary = "Check an RDMA path with timed, verified echoes; loopback by default.",
	.ignores_config = true,
	.run = run,
};
