/* Fuzzes `report`. The input is a history or a recording, which is printed as text and as JSON. */
#include <stdlib.h>
#include <string.h>

#include "base/json_span.h"
#include "fuzz.h"
#include "tables/report_text.h"

static void check_json(char *json)
{
	struct json_span value;
	struct error error;

	if (!json_span_parse(json, strlen(json), &value, &error))
		abort();
	free(json);
}

static void check_event(void *context, const struct event *event)
{
	(void)context;
	check_json(report_event_to_json(event));
}

static void check_text(const struct report *report)
{
	char *text = NULL, *rest;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	report_text_print(report, out);
	fclose(out);
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		fuzz_check_clean(line);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	/* Every other input gets a period that begins inside the seeds' time. */
	struct report_request request = { .path = fuzz_file(bytes, size),
					  .since_ms = size % 2 ? INT64_MIN : INT64_C(1772373630000),
					  .until_ms = INT64_MAX,
					  .handle_event = check_event };
	struct error error;
	struct report *report = report_build(&request, &error);

	if (!report) {
		fuzz_check_clean(error.text);
		return 0;
	}
	check_text(report);
	check_json(report_to_json(report));
	report_free(report);
	return 0;
}
