/* The rdma-probe command, from the moment that gputop-qos has read its options. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "helpers/verbs/modes.h"
#include "helpers/verbs/probe_print.h"
#include "qos/signals.h"

static volatile sig_atomic_t stop_signal;

static void announce(const char *address)
{
	fprintf(stderr, "gputop-qos: listening on %s for one client\n", address);
}

static bool run(const struct probe_args *args, struct error *error)
{
	struct probe_request request = { &args->settings, args->listen, announce, &stop_signal };

	/* A second signal ends us at once, as during a name lookup, and the kernel cleans up. */
	signals_catch_stop_once(&stop_signal, false);
	struct probe_report *report = probe_run(&request, error);

	if (!report)
		return false;
	probe_print_report(report, args->as_json);
	/* Flushed first, so that the cause comes last where both streams go to one file. */
	if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
		error_set(error, STATUS_FAILED, "cannot write the output: %s", strerror(errno));
	if (report->failure)
		error_set(error, STATUS_FAILED, "rdma-probe failed at step %s: %s",
			  report->failure->step, report->failure->cause);
	probe_report_free(report);
	return error->status == STATUS_DONE;
}

int probe_mode_run(char *const arguments[PROBE_ARG_COUNT])
{
	struct error error = { 0 };
	struct probe_args args;

	if (!probe_args_parse(&args, arguments, &error) || !run(&args, &error))
		fprintf(stderr, "gputop-qos: %s\n", error.text);
	return (int)error.status;
}
