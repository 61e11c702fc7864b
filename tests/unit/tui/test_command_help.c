/* Tests that every command has examples that work, and that its help names real options. */
#include "support/unit.h"

#include <wordexp.h>

#include "cli/arguments.h"
#include "commands/commands.h"
#include "qos/memory.h"
#include "qos/strbuf.h"

#define HELP_WIDTH 80
#define PURPOSE_INDENT 8

static void check_example(const struct command *command, const struct command_example *example)
{
	struct arguments arguments;
	struct settings settings;
	struct error error;
	wordexp_t words;

	assert_int_equal(wordexp(strbuf_format("gputop-qos %s", example->arguments).text, &words,
				 WRDE_NOCMD),
			 0);
	options_set_defaults(&settings);
	if (!arguments_parse(&arguments, commands, (int)words.we_wordc, words.we_wordv, &error) ||
	    !arguments_apply(&arguments, &settings, &error))
		fail_msg("%s: %s", example->arguments, error.text);
	assert_true(arguments.command == command || command == commands[0]);
	if (strlen(example->purpose) > HELP_WIDTH - PURPOSE_INDENT)
		fail_msg("too long for one line: %s", example->purpose);
	arguments_release(&arguments);
	options_release(&settings);
	wordfree(&words);
}

TEST(every_command_has_examples_that_parse)
{
	for (const struct command *const *command = commands; *command; command++) {
		if (!(*command)->examples[0].arguments)
			fail_msg("'%s' has no .examples", (*command)->name);
		for_each(example, (*command)->examples, COMMAND_MAX_EXAMPLES)
			if (example->arguments)
				check_example(*command, example);
	}
}

TEST(the_help_names_only_options_that_exist)
{
	for (const struct command *const *command = commands; *command; command++) {
		char *names = memory_copy_text((*command)->options ?: ""), *rest;

		for (char *name = strtok_r(names, " ", &rest); name;
		     name = strtok_r(NULL, " ", &rest)) {
			const struct option_row *row = option_rows;

			while (row->name && strcmp(row->name, name) != 0)
				row++;
			if (!row->name || !options_command_accepts(row, (*command)->name))
				fail_msg("'%s' has no option --%s", (*command)->name, name);
		}
		free(names);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_command_has_examples_that_parse),
		cmocka_unit_test(the_help_names_only_options_that_exist),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
