#include "cli/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "qos/match.h"
#include "qos/memory.h"
#include "qos/text.h"

/* getopt returns this for an operand, because its string of letters starts with '-'. */
#define OPERAND 1
/* For a long option, getopt returns this plus the option's index in option_rows. */
#define FIRST_LONG_OPTION 256
#define SEE_HELP "see gputop-qos --help"

struct getopt_tables {
	struct option *names;
	size_t count;
	char letters[64];
};

static void build_getopt_tables(struct getopt_tables *tables)
{
	text_format(tables->letters, sizeof(tables->letters), "-:");
	for (const struct option_row *row = option_rows; row->name; row++) {
		bool is_flag = row->type == OPTION_FLAG;

		*ARRAY_PUSH(tables->names, tables->count) = (struct option){
			.name = row->name,
			.has_arg = is_flag ? optional_argument : required_argument,
			.val = FIRST_LONG_OPTION + (int)(row - option_rows),
		};
		if (row->letter)
			text_append(tables->letters, sizeof(tables->letters), "%c%s", row->letter,
				    is_flag ? "" : ":");
	}
	(void)ARRAY_PUSH(tables->names, tables->count);
}

static const struct option_row *find_option_row(int code)
{
	if (code >= FIRST_LONG_OPTION)
		return &option_rows[code - FIRST_LONG_OPTION];
	for (const struct option_row *row = option_rows; code && row->name; row++)
		if (row->letter == code)
			return row;
	return NULL;
}

static bool reject_option(const char *word, struct error *error)
{
	const char *name = text_after(word, "--");
	char bare[64];

	if (!name)
		return error_set(error, STATUS_USAGE, "unknown option %.60s; " SEE_HELP, word);
	text_format(bare, sizeof(bare), "%.*s", (int)strcspn(name, "="), name);
	const struct option_row *nearest = options_nearest(bare);

	if (nearest)
		return error_set(error, STATUS_USAGE, "unknown option --%s; did you mean --%s?",
				 bare, match_correct_role_advice(bare, nearest->name));
	return error_set(error, STATUS_USAGE, "unknown option --%s; " SEE_HELP, bare);
}

static bool choose_command(struct arguments *arguments, const char *name, struct error *error)
{
	const char *nearest = NULL;

	for (const struct command *const *command = arguments->commands; *command; command++) {
		if (strcmp(name, (*command)->name) == 0)
			arguments->command = *command;
		if (text_distance(name, (*command)->name) <= 2)
			nearest = (*command)->name;
	}
	if (arguments->command)
		return true;
	if (nearest)
		return error_set(error, STATUS_USAGE, "unknown command '%s'; did you mean '%s'?",
				 name, nearest);
	return error_set(error, STATUS_USAGE, "unknown command '%.60s'; " SEE_HELP, name);
}

/*
 * We refuse the abbreviations that getopt accepts, because an option that is added later could make
 * one ambiguous and break a script.
 */
static bool is_spelled_out(const char *word, const struct option_row *row)
{
	const char *name = text_after(word, "--");

	return !name || text_after(name, row->name);
}

/* Handles one result of getopt: @code is what it returned for the argument @word. */
static bool handle_argument(struct arguments *arguments, int code, char *word, struct error *error)
{
	struct invocation *invocation = &arguments->invocation;
	const struct option_row *row = find_option_row(code == ':' ? optopt : code);

	if (code == OPERAND && !arguments->command)
		return choose_command(arguments, word, error);
	if (code == OPERAND) {
		*ARRAY_PUSH(invocation->operands, invocation->operand_count) = word;
		return true;
	}
	if (!row || !is_spelled_out(word, row))
		return reject_option(word, error);
	*ARRAY_PUSH(arguments->options, arguments->option_count) =
		(struct given_option){ .row = row, .text = code == ':' ? NULL : optarg };
	return true;
}

static bool check_against_command(const struct arguments *arguments, struct error *error)
{
	const struct command *command = arguments->command;
	const struct invocation *invocation = &arguments->invocation;

	for_each(option, arguments->options, arguments->option_count)
		if (!options_command_accepts(option->row, command->name))
			return error_set(error, STATUS_USAGE,
					 "--%s does not go with '%s'; it is for: %s",
					 option->row->name, command->name, option->row->commands);
	if (invocation->operand_count > command->max_operands)
		return error_set(error, STATUS_USAGE, "unexpected '%.60s'; usage: gputop-qos %s %s",
				 invocation->operands[command->max_operands], command->name,
				 command->usage);
	if (invocation->program && !command->takes_program)
		return error_set(error, STATUS_USAGE, "'%s' takes nothing after --; " SEE_HELP,
				 command->name);
	if (invocation->program && !invocation->program[0])
		return error_set(error, STATUS_USAGE,
				 "nothing follows --; give the command to run, or leave it out");
	return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *const *commands, int argc,
		     char **argv, struct error *error)
{
	struct getopt_tables tables = { 0 };
	bool is_valid = true;

	*arguments = (struct arguments){ .commands = commands };
	build_getopt_tables(&tables);
	optind = 0;
	for (int next = 1; is_valid && next < argc; next = optind) {
		int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);

		if (code < 0) {
			arguments->invocation.program = argv + optind;
			break;
		}
		is_valid = handle_argument(arguments, code, argv[next], error);
	}
	free(tables.names);
	if (!arguments->command)
		arguments->command = commands[0];
	return is_valid && check_against_command(arguments, error);
}

void arguments_release(struct arguments *arguments)
{
	free(arguments->invocation.operands);
	free(arguments->options);
}

bool arguments_apply(const struct arguments *arguments, struct settings *settings,
		     struct error *error)
{
	settings->record_is_configured = settings->record != NULL;
	settings->dry_run_is_configured = settings->dry_run;
	for_each(option, arguments->options, arguments->option_count) {
		if (!options_set(settings, option->row, option->text, error))
			return error_prefix(error, "--%s", option->row->name);
		settings->record_is_configured &= !text_equal(option->row->name, "record");
		settings->dry_run_is_configured &= !text_equal(option->row->name, "dry-run");
		/* Whoever types this wants no job held, whatever a section says. */
		if (text_equal(option->row->name, "governor") &&
		    strcasecmp(option->text, "off") == 0)
			options_clear_service_policies(settings);
	}
	if (settings->demo + !!settings->root + !!settings->replay > 1)
		return error_set(error, STATUS_USAGE,
				 "--demo, --root and --replay each stand in for the node; give one "
				 "of them");
	return true;
}
