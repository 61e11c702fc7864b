/*
 * `gputop-qos governor on|off|status [PID]` sends a request to the process that runs the node's
 * governor (`serve` or a console), over its admin socket, and prints the status that comes back.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/admin.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

static bool parse_operands(const struct invocation *invocation, enum admin_verb *verb, pid_t *pid,
			   struct error *error)
{
	const char *word = invocation->operand_count ? invocation->operands[0] : "status";
	int64_t number = 0;

	if (!admin_parse_verb(word, verb))
		return error_set(error, STATUS_USAGE,
				 "governor does not know '%.60s'; give on, off or status", word);
	if (invocation->operand_count > 1 &&
	    !text_to_int(invocation->operands[1], 1, INT32_MAX, &number))
		return error_set(error, STATUS_USAGE,
				 "'%.60s' is not a PID; `gputop-qos snapshot` lists them",
				 invocation->operands[1]);
	*pid = (pid_t)number;
	return true;
}

static void print_job(const struct governed_job *job)
{
	printf("job       %s: %s", job->title, job->governed ? "governed" : "not governed");
	if (job->kept_percent.known)
		printf(", kept %.0f%%", job->kept_percent.value);
	printf("%s%s\n", job->reason ? "; " : "", job->reason ? job->reason : "");
}

static void print_status(const struct governor_status *governor, pid_t pid)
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
	if (pid && !governor->job_count)
		printf("job       %d: not governed\n", pid);
}

static int run_governor(const struct invocation *invocation, struct error *error)
{
	enum admin_verb verb = ADMIN_STATUS;
	pid_t pid = 0;

	if (!parse_operands(invocation, &verb, &pid, error))
		return (int)error->status;
	const struct snapshot *reply =
		admin_client_run_command(invocation->settings, verb, pid, error);

	if (!reply)
		return (int)error->status;
	if (invocation->settings->json) {
		char *json = admin_status_to_json(reply->governor);

		puts(json);
		free(json);
	} else {
		print_status(reply->governor, pid);
	}
	snapshot_release(reply);
	return STATUS_DONE;
}

const struct command governor_command = {
	.name = "governor",
	.usage = "on|off|status [PID] [--json]",
	.summary = "Steer the governor of a running serve or console, or for one job.",
	.max_operands = 2,
	.survives_bad_config = true,
	.run = run_governor,
};
