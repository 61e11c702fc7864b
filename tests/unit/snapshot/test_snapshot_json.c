/*
 * Tests writing a snapshot as JSON, reading it back and copying it: the tables of
 * snapshot/schema.h.
 */
#include "support/unit.h"

#include "cli/options.h"
#include "qos/monitor.h"
#include "snapshot/draft.h"
#include "snapshot/schema.h"

static const struct snapshot *demo_snapshot(void)
{
	struct settings settings;
	struct error error;

	options_set_defaults(&settings);
	settings.demo = true;
	struct monitor *monitor = monitor_open(&settings, MONITOR_REPORT, &system_clock, &error);
	const struct snapshot *snapshot = monitor_sample(monitor);

	monitor_close(monitor);
	options_release(&settings);
	return snapshot;
}

static const struct snapshot *parse_snapshot(const char *text, struct error *error)
{
	return snapshot_from_json(text, strlen(text), error);
}

TEST(a_snapshot_round_trips_and_copies_whole)
{
	const struct snapshot *original = demo_snapshot();
	char *json = snapshot_to_json(original, true);
	struct arena arena = { 0 };
	struct snapshot copy;
	struct error error;

	schema_copy(&snapshot_schema, &arena, &copy, original);
	snapshot_release(original);
	const struct snapshot *parsed = parse_snapshot(json, &error);
	char *parsed_json = snapshot_to_json(parsed, true);
	char *copied_json = snapshot_to_json(&copy, true);

	assert_string_equal(parsed_json, json);
	assert_string_equal(copied_json, json);
	assert_int_equal(snapshot_process(parsed, 41207)->queues[0].mqd->workgroup_x.value, 256);
	snapshot_release(parsed);
	arena_clear(&arena);
	free(json);
	free(parsed_json);
	free(copied_json);
}

TEST(command_lines_are_exported_only_on_request)
{
	const struct snapshot *snapshot = demo_snapshot();
	char *discreet = snapshot_to_json(snapshot, false),
	     *full = snapshot_to_json(snapshot, true);

	assert_null(strstr(discreet, "sft.yaml"));
	assert_contains(full, "sft.yaml");
	snapshot_release(snapshot);
	free(discreet);
	free(full);
}

TEST(what_is_missing_stays_unknown_and_what_is_new_is_skipped)
{
	struct error error;
	const struct snapshot *snapshot = parse_snapshot(
		"{\"schema\":1,\"time\":\"2026-01-01T01:00:00.5+01:00\",\"later\":[1],"
		"\"processes\":[{\"pid\":9,\"name\":\"a\\u001b\",\"state\":\"dozing\"},"
		"{\"pid\":3,\"vram_bytes\":0}]}",
		&error);
	char *json = snapshot_to_json(snapshot, false);

	assert_contains(json, "\"time\":\"2026-01-01T00:00:00.500Z\"");
	assert_string_equal(snapshot_process(snapshot, 9)->name, "a?");
	assert_int_equal(snapshot_process(snapshot, 9)->state, PROCESS_UNKNOWN);
	assert_false(snapshot_process(snapshot, 9)->vram_bytes.known);
	assert_true(snapshot_process(snapshot, 3)->vram_bytes.known);
	snapshot_release(snapshot);
	free(json);
}

TEST(bad_json_is_refused_with_the_cause)
{
	static const char *const cases[][2] = {
		{ "{\"schema\":1,\"gpus\":[{", "cut off" },
		{ "PID ROLE", "not JSON" },
		{ "{\"a\":1}", "not a gputop-qos snapshot" },
		{ "{\"schema\":2}", "upgrade" },
		{ "{\"gpus\":7,\"schema\":2}", "upgrade" },
		{ "{\"schema\":1,\"host\":\"\\u12", "cut off" },
		{ "{\"schema\":1,\"host\":\"\\x\"}", "not JSON" },
		{ "{\"schema\":1}{}", "more follows" },
		{ "{\"schema\":1,\"gpus\":[{\"cus\":\"80\"}]}", "\"cus\"" },
		{ "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "limit of 32" },
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(parse_snapshot(cases[i][0], &error));
		assert_contains(error.text, cases[i][1]);
	}
}

TEST(escapes_are_decoded)
{
	struct error error;
	const struct snapshot *snapshot =
		parse_snapshot(" { \"schema\" : 1 , \"h\\u006fst\" : "
			       "\"\\/\\\"\\\\\\u00e9\\u20ac\\ud840\\udc00\\ud840!\" } ",
			       &error);

	assert_string_equal(snapshot->host,
			    "/\"\\\xc3\xa9\xe2\x82\xac\xf0\xa0\x80\x80\xef\xbf\xbd!");
	snapshot_release(snapshot);
}

static void assert_structs_fit_their_json(const struct schema *schema, bool is_allocated)
{
	void *empty = memory_alloc(1, schema->size);
	char *json = schema_to_json(schema, empty, false);

	if (is_allocated)
		assert_in_range(schema->size, 1, 2 * strlen(json));
	free(json);
	free(empty);
	for_each(field, schema->fields, schema->field_count)
		if (field->schema && !schema_is_plain_value(field->schema))
			assert_structs_fit_their_json(field->schema,
						      field->type != FIELD_INLINE &&
							      field->type != FIELD_OBJECT);
}

/* Otherwise a large node's own recording would pass the reader's limit on memory. */
TEST(no_struct_takes_more_than_twice_its_json)
{
	assert_structs_fit_their_json(&snapshot_schema, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_snapshot_round_trips_and_copies_whole),
		cmocka_unit_test(command_lines_are_exported_only_on_request),
		cmocka_unit_test(what_is_missing_stays_unknown_and_what_is_new_is_skipped),
		cmocka_unit_test(bad_json_is_refused_with_the_cause),
		cmocka_unit_test(escapes_are_decoded),
		cmocka_unit_test(no_struct_takes_more_than_twice_its_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
