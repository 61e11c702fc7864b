/*
 * This is the `rdma-probe` command from the moment that gputop-qos has read the options and
 * replaced itself with this helper. It runs the probe, prints the report and sets the exit status.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "helpers/verbs/modes.h"
#include "helpers/verbs/probe_print.h"
#include "qos/signals.h"

static volatile sig_atomic_t stop_signal;

static void print_listening(const char *address)
{
	fprintf(stderr, "gputop-qos: listening on %s for one client\n", address);
}

static bool run_and_print(const struct probe_args *args, struct error *error)
{
	struct probe_request request = { &args->settings, args->listen, print_listening,
					 &stop_signal };

	/* A second signal ends us at once, as during a name lookup, and the kernel cleans up. */
	signals_catch_stop_once(&stop_signal, false);
	struct probe_report *report = probe_run(&request, error);

	if (!report)
		return false;
	probe_print_report(report, args->as_json);
	/* The report is flushed now, so that an error follows it if both go to one file. */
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

	if (!probe_args_parse(&args, arguments, &error) || !run_and_print(&args, &error))
		fprintf(stderr, "gputop-qos: %s\n", error.text);
	return (int)error.status;
}
