#include "cli/usage.h"

#include <stdio.h>
#include <string.h>

#include "cli/options.h"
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

/* Prints the options that every command has if @common is set, and else @command's own. */
static void print_options(const char *title, const struct command *command, bool common)
{
	for (const struct option_row *row = option_rows; row->name; row++) {
		if (!row->commands != common || !options_command_accepts(row, command->name))
			continue;
		if (title)
			printf("\n%s:\n", title);
		title = NULL;
		print_option(row);
	}
}

static void print_commands(const struct command *const *commands)
{
	puts("\nCommands (gputop-qos COMMAND --help says more):");
	for (const struct command *const *command = commands + 1; *command; command++)
		printf("  %s %s\n      %s\n", (*command)->name, (*command)->usage,
		       (*command)->summary);
}

void usage_print(const struct command *const *commands, const struct command *command)
{
	if (command == commands[0]) {
		printf("Usage: gputop-qos [OPTION]... [COMMAND]\n%s\n", command->summary);
		print_commands(commands);
	} else {
		printf("Usage: gputop-qos %s %s\n%s\n", command->name, command->usage,
		       command->summary);
	}
	print_options("Options", command, false);
	print_options("Options of every command", command, true);
	puts("\nMATCH is pid:N, name:GLOB, cmd:REGEX, user:NAME, cgroup:GLOB or job:GLOB.\n"
	     "A DURATION has a unit: 500ms, 30s, 5m.\n"
	     "Exit status: 0 done, 1 failed, 2 usage, 3 refused before anything was touched.\n"
	     "The manual is gputop-qos(8).");
}
