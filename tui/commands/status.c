/*
 * `gputop-qos status` prints the services, the holds, the governor and the alarms in a few lines.
 * The first line and the exit status are the verdict, as a monitoring plug-in gives it.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include "qos/status.h"

#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

/* Nagios and its relatives read these as OK, WARNING and UNKNOWN. */
static const struct {
	const char *word;
	enum status status;
} verdicts[] = {
	[HEALTH_OK] = { "OK", STATUS_DONE },
	[HEALTH_ALARM] = { "ALARM", STATUS_FAILED },
	[HEALTH_UNKNOWN] = { "UNKNOWN", STATUS_REFUSED },
};

static void print_line(const char *label, const char *text)
{
	printf("%-10s%s\n", label, text);
}

static void print_verdict(const struct status_report *report)
{
	printf("%s: %s%s, ", verdicts[report->state].word, report->simulated ? "SIMULATED " : "",
	       format_or_unknown(report->host));
	if (report->alarm_count)
		puts(report->alarms[0]);
	else if (report->unknown)
		puts("the governor and the holds cannot be seen");
	else
		printf("%zu service%s, %zu job%s held\n", report->service_count,
		       text_plural(report->service_count), report->hold_count,
		       text_plural(report->hold_count));
}

static struct strbuf format_governor(const struct status_report *report)
{
	const struct governor_status *governor = report->governor;
	size_t governed = 0;

	if (report->unknown)
		return strbuf_format("? %s", report->unknown);
	if (!governor)
		return strbuf_format("none runs");
	struct strbuf line = strbuf_format(
		"%s%s", format_or_unknown(enum_word(&governor_state_names, governor->state)),
		governor->dry_run ? " (dry run)" : "");

	if (governor->state == GOVERNOR_OFF)
		return line;
	if (governor->reason)
		strbuf_append(&line, ": %s", governor->reason);
	for_each(job, governor->jobs, governor->job_count)
		governed += job->governed;
	if (governor->job_count)
		strbuf_append(&line, "; governs %zu of %zu job%s", governed, governor->job_count,
			      text_plural(governor->job_count));
	if (governor->kept_percent.known)
		strbuf_append(&line, ", kept %.0f%%", governor->kept_percent.value);
	return line;
}

static struct strbuf format_service(const struct service *service)
{
	struct strbuf line = strbuf_format("%s: ", format_or_unknown(service->name));
	const struct service_slo *worst = service->worst_slo;
	struct column_field gpus = { 0 };

	columns_set_service_gpus(&gpus, service);
	if (worst)
		strbuf_append(&line, "SLO %s %s",
			      status_name_objective(worst->metric, &worst->status).text,
			      !worst->status.met.known	? "unknown"
			      : worst->status.met.value ? "met"
							: "MISSED");
	else
		strbuf_append(&line, service->objective_count ? "SLO not measured" : "no SLO");
	if (worst && worst->status.value_ms.known)
		strbuf_append(&line, " (%s)", format_latency(worst->status.value_ms).text);
	if (service->gpu_count)
		strbuf_append(&line, "; GPU%s %s", text_plural(service->gpu_count), gpus.text);
	else
		strbuf_append(&line, "; on no GPU");
	if (service->policy)
		strbuf_append(&line, "; policy %s", service->policy);
	return line;
}

static struct strbuf format_held_job(const struct held_job *job)
{
	struct strbuf line = strbuf_format("%d %s", job->pid, format_or_unknown(job->name));

	if (job->job)
		strbuf_append(&line, " (%s)", job->job);
	if (job->ranks > 1)
		strbuf_append(&line, ", %d ranks", job->ranks);
	strbuf_append(&line, ": by %s",
		      text_equal(job->hold.kind, "governor") ? "the governor"
							     : format_or_unknown(job->hold.by));
	if (job->hold.held_ms.known)
		strbuf_append(&line, " for %s", units_stopwatch(job->hold.held_ms.value).text);
	if (job->hold.left_ms.known)
		strbuf_append(&line, ", %s left", format_countdown(job->hold.left_ms.value).text);
	return line;
}

static void print_report(const struct status_report *report)
{
	print_verdict(report);
	/* The first alarm is in the verdict. */
	for (size_t i = 1; i < report->alarm_count; i++)
		print_line("ALARM", report->alarms[i]);
	for_each(service, report->services, report->service_count)
		print_line("service", format_service(service).text);
	if (!report->service_count)
		print_line("service", report->unknown ? "?" : "none is online");
	for_each(job, report->holds, report->hold_count)
		print_line("held", format_held_job(job).text);
	if (!report->hold_count)
		print_line("held", report->unknown ? "?" : "nothing");
	print_line("governor", format_governor(report).text);
}

static int run_status(const struct invocation *invocation, struct error *error)
{
	struct status_report report;

	if (!status_report_make(invocation->settings, &report, error))
		return error->status == STATUS_USAGE ? STATUS_USAGE : STATUS_REFUSED;
	int status = (int)verdicts[report.state].status;

	if (invocation->settings->json) {
		char *json = status_report_to_json(&report);

		puts(json);
		free(json);
	} else {
		print_report(&report);
	}
	status_report_free(&report);
	return status;
}

const struct command status_command = {
	.name = "status",
	.usage = "[--json]",
	.summary = "Sum up the services, holds, governor and alarms, as a monitoring check.",
	.examples = {
		{ "status",
		  "Exit with 0 if all is well, 1 on an alarm, and 3 if that is unknown." },
		{ "status --json",
		  "Give the same to a script." },
	},
	.options = "demo config",
	.run = run_status,
};
