/*
 * `gputop-qos governor on|off|status [TARGET]` sends a request to the process that runs the node's
 * governor (`serve` or a console), over its admin socket, and prints the status that comes back.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/targets.h"
#include "qos/units.h"

static bool parse_verb(const struct invocation *invocation, enum admin_verb *verb,
		       struct error *error)
{
	const char *word = invocation->operand_count ? invocation->operands[0] : "status";

	return admin_parse_verb(word, verb) ||
	       error_set(error, STATUS_USAGE,
			 "governor does not know '%.60s'; give on, off or status", word);
}

static void print_job(const struct governed_job *job)
{
	printf("job       %s: %s", job->title, job->governed ? "governed" : "not governed");
	if (job->kept_percent.known)
		printf(", kept %.0f%%", job->kept_percent.value);
	printf("%s%s\n", job->reason ? "; " : "", job->reason ? job->reason : "");
}

static void print_status(const struct governor_status *governor, const char *target)
{
	printf("governor  %s, in process %d%s\n", governor->state == GOVERNOR_OFF ? "off" : "on",
	       governor->pid, governor->dry_run ? " (dry run)" : "");
	if (governor->state != GOVERNOR_OFF)
		printf("policy    %s%s%s\n", governor->policy,
		       governor->acting ? ", acting as " : "",
		       governor->acting ? governor->acting : "");
	printf("state     %s%s%s\n", enum_word(&governor_state_names, governor->state),
	       governor->reason ? ": " : "", governor->reason ? governor->reason : "");
	if (governor->alarm)
		printf("ALARM     %s\n", governor->alarm);
	if (governor->kept_percent.known)
		printf("kept      %.0f%% of the time for offline work\n",
		       governor->kept_percent.value);
	printf("toggles   %" PRId64, governor->toggles);
	if (governor->toggle_ms.known)
		printf(", of about %s each",
		       units_duration((int64_t)(governor->toggle_ms.value * NS_PER_MS)).text);
	printf("; %" PRId64 " failed\n", governor->failures);
	for_each(job, governor->jobs, governor->job_count)
		print_job(job);
	if (target && !governor->job_count)
		printf("job       %s: not governed\n", strbuf_format("%s", target).text);
}

static int run_governor(const struct invocation *invocation, struct error *error)
{
	enum admin_verb verb = ADMIN_STATUS;
	const char *target = invocation->operand_count > 1 ? invocation->operands[1] : NULL;

	if (!parse_verb(invocation, &verb, error))
		return (int)error->status;
	const struct snapshot *reply =
		targets_run_governor_command(invocation->settings, verb, target, error);

	if (!reply)
		return (int)error->status;
	if (invocation->settings->json) {
		char *json = admin_status_to_json(reply->governor);

		puts(json);
		free(json);
	} else {
		print_status(reply->governor, target);
	}
	snapshot_release(reply);
	return (int)error->status;
}

const struct command governor_command = {
	.name = "governor",
	.usage = "on|off|status [TARGET] [--json]",
	.summary = "Steer the governor of a running serve or console, or for one job.",
	.examples = {
		{ "governor status",
		  "Say what it does, and why a job is not governed." },
		{ "governor off job:slurm:8812",
		  "Leave that job alone until it is turned on again." },
		{ "governor on",
		  "Govern every offline job, also those that were resumed by hand." },
	},
	.max_operands = 2,
	.survives_bad_config = true,
	.run = run_governor,
};
