#include "cli/usage.h"

#include <stdio.h>
#include <string.h>

#include "cli/options.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

#define FORM_WIDTH 22

static void print_option(const struct option_row *row)
{
	char form[64] = "";

	if (row->letter)
		text_append(form, sizeof(form), "-%c, ", row->letter);
	text_append(form, sizeof(form), "--%s %s", row->name, row->value ? row->value : "");
	if (strlen(form) < FORM_WIDTH)
		printf("  %-*s%s", FORM_WIDTH, form, row->help);
	else
		printf("  %s\n  %*s%s", form, FORM_WIDTH, "", row->help);
	if (row->fallback)
		printf(" (%s)", row->fallback);
	putchar('\n');
}

static bool is_listed(const struct option_row *row, const struct command *command, bool is_default)
{
	if (row->commands)
		return options_command_accepts(row, command->name);
	return is_default ||
	       (command->options && options_list_contains(command->options, row->name));
}

/* The words of the help that need explaining, such as "MATCH", are collected in @words. */
static void print_options(const struct command *command, bool is_default, struct strbuf *words)
{
	const char *title = "\nOptions:\n";

	/* The command's own options come before those that it shares with all. */
	for (int is_shared = 0; is_shared <= 1; is_shared++) {
		for (const struct option_row *row = option_rows; row->name; row++) {
			if ((row->commands == NULL) != is_shared ||
			    !is_listed(row, command, is_default))
				continue;
			fputs(title, stdout);
			title = "";
			print_option(row);
			strbuf_append(words, " %s", row->value ? row->value : "");
		}
	}
}

static void print_examples(const struct command *command)
{
	puts("Examples:");
	for_each(example, command->examples, COMMAND_MAX_EXAMPLES)
		if (example->arguments)
			printf("    gputop-qos %s\n        %s\n", example->arguments,
			       example->purpose);
}

static void print_commands(const struct command *const *commands)
{
	puts("\nCommands (gputop-qos COMMAND --help has examples):");
	for (const struct command *const *command = commands + 1; *command; command++)
		printf("  %s%s%s\n      %s\n", (*command)->name, (*command)->usage[0] ? " " : "",
		       (*command)->usage, (*command)->summary);
}

static void print_notes(const char *words, bool is_default)
{
	putchar('\n');
	if (is_default || strstr(words, "TARGET"))
		puts("A TARGET is a pid or a MATCH; `gputop-qos targets` lists some.");
	if (strstr(words, "MATCH") || strstr(words, "TARGET"))
		puts("A MATCH is pid:N, name:GLOB, cmd:REGEX, user:NAME, cgroup:GLOB or job:GLOB.");
	if (strstr(words, "DURATION"))
		puts("A DURATION has a unit: 500ms, 30s, 5m.");
	puts(is_default
		     ? "Exit status: 0 done, 1 failed, 2 usage, 3 refused before anything was "
		       "touched.\nThe manual is gputop-qos(8)."
		     : "`gputop-qos --help` has the other options. The manual is gputop-qos(8).");
}

void usage_print(const struct command *const *commands, const struct command *command)
{
	bool is_default = command == commands[0];
	struct strbuf words = strbuf_format("%s", command->usage);

	print_examples(command);
	if (is_default) {
		printf("\nUsage: gputop-qos [OPTION]... [COMMAND]\n%s\n", command->summary);
		print_commands(commands);
	} else {
		printf("\nUsage: gputop-qos %s%s%s\n%s\n", command->name,
		       command->usage[0] ? " " : "", command->usage, command->summary);
	}
	print_options(command, is_default, &words);
	print_notes(words.text, is_default);
}
