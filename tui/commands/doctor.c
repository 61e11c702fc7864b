/*
 * `gputop-qos doctor [TARGET]` checks whether this node, or a job, is ready for suspending. The
 * backend runs the checks; this file prints them as a table or as JSON. commands/commands.h
 * declares the command, and the table in commands/commands.c lists it.
 */
#include "qos/doctor.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/checklist.h"
#include "cli/options.h"
#include "commands/commands.h"
#include "qos/config.h"
#include "qos/memory.h"
#include "qos/text.h"

/*
 * Reads the configuration file again, so that an error in it becomes a finding of the report. The
 * backend cannot do that, because the table of options is in tui/.
 */
static void check_config_file(struct doctor_request *request, struct error *problem)
{
	const struct settings *settings = request->settings;
	struct settings scratch;

	request->config_path = settings->config;
	if (!settings->config && !settings->demo && access(CONFIG_PATH, F_OK) == 0)
		request->config_path = CONFIG_PATH;
	options_set_defaults(&scratch);
	if (request->config_path && !options_read_config(&scratch, request->config_path, problem))
		request->config_problem = problem->text;
	options_release(&scratch);
}

static void print_table(const struct doctor_report *report)
{
	size_t counts[CHECK_STATES] = { 0 };

	if (report->simulated)
		puts("SIMULATED: this is the demo's node");
	for_each(check, report->checks, report->check_count) {
		checklist_print(check);
		counts[check->state]++;
	}
	printf("\n%zu ok, %zu warning%s, %zu failed, %zu unknown: %s\n", counts[CHECK_OK],
	       counts[CHECK_WARNING], text_plural(counts[CHECK_WARNING]), counts[CHECK_FAILED],
	       counts[CHECK_UNKNOWN],
	       report->ok ? "found nothing that prevents suspending" : "suspending will not work");
}

static void print_json(const struct doctor_report *report)
{
	char *json = doctor_report_to_json(report);

	puts(json);
	free(json);
}

static int run_doctor(const struct invocation *invocation, struct error *error)
{
	struct doctor_request request = { .settings = invocation->settings };
	struct error config_problem;
	struct doctor_report report;

	if (request.settings->replay) {
		error_set(error, STATUS_USAGE,
			  "doctor examines a node or --root; leave out --replay");
		return STATUS_USAGE;
	}
	request.target = invocation->operand_count ? invocation->operands[0] : NULL;
	check_config_file(&request, &config_problem);
	if (!doctor_run(&request, &report, error))
		return (int)error->status;
	int status = report.ok ? STATUS_DONE : STATUS_FAILED;

	(request.settings->json ? print_json : print_table)(&report);
	doctor_report_free(&report);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[TARGET] [--json]",
	.summary = "Check this node, or a job, and say how to fix what fails.",
	.examples = {
		{ "doctor",
		  "Check what suspending needs on this node." },
		{ "doctor job:slurm:8812",
		  "Also check that this job can be held." },
	},
	.options = "online offline mqds demo root config",
	.max_operands = 1,
	.survives_bad_config = true,
	.run = run_doctor,
};
