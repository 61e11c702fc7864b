/*
 * `gputop-qos capture DIR` saves the kernel files that the console reads, so that `--root DIR` can
 * show this node elsewhere. The backend does the copying; this file prints what was saved.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include "qos/capture.h"

#include <limits.h>
#include <stdio.h>

#include "commands/commands.h"
#include "qos/text.h"
#include "qos/units.h"

static void print_omission(const char *text)
{
	fprintf(stderr, "gputop-qos: left out %s\n", text);
}

static void print_summary(const struct capture_request *request,
			  const struct capture_summary *summary)
{
	char folder[PATH_MAX];

	text_format(folder, sizeof(folder), "%s", request->folder);
	printf("Saved %zu GPU%s and %zu process%s in %s: %zu files, %s, %s command lines.\n",
	       summary->gpus, text_plural(summary->gpus), summary->processes,
	       summary->processes == 1 ? "" : "es", folder, summary->files,
	       units_bytes((int64_t)summary->bytes).text,
	       request->settings->command_lines ? "with" : "no");
	if (summary->missing_count)
		printf("Its missing.txt lists the %zu piece%s left out.\n", summary->missing_count,
		       text_plural(summary->missing_count));
	if (summary->is_owned_by_root)
		puts("It belongs to root, since the user behind sudo may not write there.");
	printf("See it with: gputop-qos --root %s\n", folder);
}

static int run_capture(const struct invocation *invocation, struct error *error)
{
	struct capture_request request = { .settings = invocation->settings,
					   .warn = print_omission };
	struct capture_summary summary;

	if (!invocation->operand_count) {
		error_set(error, STATUS_USAGE,
			  "capture needs a folder; name a new or an empty one");
		return STATUS_USAGE;
	}
	request.folder = invocation->operands[0];
	if (!capture_save(&request, &summary, error))
		return (int)error->status;
	print_summary(&request, &summary);
	return STATUS_DONE;
}

const struct command capture_command = {
	.name = "capture",
	.usage = "[--command-lines] DIR",
	.summary = "Save what the console reads, for --root and bug reports.",
	.examples = {
		{ "capture node7",
		  "Save the state in that folder; `gputop-qos --root node7` opens it." },
	},
	.options = "mqds",
	.max_operands = 1,
	.run = run_capture,
};
