/*
 * Tests that the man pages list every key, column, option, command, configuration key and JSON key.
 */
#include "support/unit.h"

#include <fcntl.h>

#include "base/files.h"
#include "cli/options.h"
#include "commands/commands.h"
#include "keys/keys.h"
#include "qos/limits.h"
#include "qos/text.h"
#include "snapshot/schema.h"
#include "tables/columns.h"

static char entries[256 * KIB];
static int missing;

/*
 * Fills `entries` with the lines of one section of a page that start with @macro, joined by spaces.
 */
static void load_manual_entries(const char *page, const char *section, const char *macro)
{
	static char text[sizeof(entries)];
	bool is_inside = false;
	char *rest;

	assert_true(files_read(AT_FDCWD, text, sizeof(text), "man/%s", page) > 0);
	entries[0] = '\0';
	missing = 0;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (text_after(line, ".Sh "))
			is_inside = text_equal(line + strlen(".Sh "), section);
		if (is_inside && text_after(line, macro))
			text_append(entries, sizeof(entries), "%s ", line);
	}
	for (char *escape = entries; (escape = strstr(escape, "\\&"));)
		memmove(escape, escape + 2, strlen(escape + 1));
}

PRINTF_LIKE(1) static void expect_entry(const char *format, ...)
{
	char words[128] = " ";
	va_list arguments;

	va_start(arguments, format);
	text_vformat(words + 1, sizeof(words) - 1, format, arguments);
	va_end(arguments);
	if (strstr(entries, text_append(words, sizeof(words), " ")))
		return;
	print_error("the manual lacks '%s'\n", words);
	missing++;
}

TEST(every_key)
{
	load_manual_entries("gputop-qos-console.7", "KEYS", ".It Ic");
	for_each(key, keys, key_binding_count)
		expect_entry("Ic %s", key->names);
	assert_int_equal(missing, 0);
}

TEST(every_column)
{
	load_manual_entries("gputop-qos-console.7", "COLUMNS", ".It Sy");
	for_each(group, column_groups, column_group_count)
		for_each(column, group->table->columns, group->table->count)
			expect_entry("%s", column->title);
	assert_int_equal(missing, 0);
}

TEST(every_option)
{
	load_manual_entries("gputop-qos.8", "OPTIONS", ".It Fl");
	for (const struct option_row *row = option_rows; row->name; row++) {
		expect_entry("Fl -%s", row->name);
		if (row->letter)
			expect_entry("Fl %c", row->letter);
	}
	assert_int_equal(missing, 0);
}

TEST(every_command)
{
	load_manual_entries("gputop-qos.8", "COMMANDS", ".It Cm");
	for (const struct command *const *command = commands + 1; *command; command++)
		expect_entry("Cm %s", (*command)->name);
	assert_int_equal(missing, 0);
}

TEST(every_configuration_key)
{
	load_manual_entries("gputop-qos.conf.5", "KEYS", ".It Ic");
	for (const struct option_row *row = option_rows; row->name; row++)
		if (options_is_config_key(row))
			expect_entry("Ic %s", row->name);
	assert_int_equal(missing, 0);
}

static void expect_members(const struct schema *schema)
{
	for_each(field, schema->fields, schema->field_count) {
		if (field->type != FIELD_INLINE)
			expect_entry("%s", field->key);
		if (field->schema && !schema_is_plain_value(field->schema))
			expect_members(field->schema);
	}
}

TEST(every_json_key)
{
	load_manual_entries("gputop-qos-json.7", "SNAPSHOT", ".");
	expect_members(&snapshot_schema);
	assert_int_equal(missing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key),
		cmocka_unit_test(every_column),
		cmocka_unit_test(every_option),
		cmocka_unit_test(every_command),
		cmocka_unit_test(every_configuration_key),
		cmocka_unit_test(every_json_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
