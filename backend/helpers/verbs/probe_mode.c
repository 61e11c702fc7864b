/* The rdma-probe command, from the moment that gputop-qos has read its options. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "helpers/verbs/modes.h"
#include "helpers/verbs/probe_print.h"
#include "qos/memory.h"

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

static bool run(const struct probe_args *args, struct error *error)
{
	struct probe_request request = { &args->settings, args->listen, announce, &stop_signal };

	catch_signals();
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
