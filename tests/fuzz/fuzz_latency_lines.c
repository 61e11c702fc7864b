/* Fuzzes the parser of latency logs that have no --latency-regex. The input is one log. */
#include <math.h>

#include "fuzz.h"
#include "latency/logs/line_formats.h"
#include "qos/memory.h"

static void check_line(void *formats, char *line, size_t length)
{
	struct log_line_values values = { 0 };
	struct error error = { 0 };

	if (line)
		assert(line_formats_strip_colors(line, length) <= length);
	if (line && line_formats_parse(formats, line, &values, &error) == LOG_LINE_VALUES)
		for_each(ms, values.ms, METRIC_COUNT)
			assert(!ms->known || (isfinite(ms->value) && ms->value >= 0));
	fuzz_check_clean(error.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct line_formats formats = { 0 };
	struct lines lines = { .handle = check_line,
			       .context = &formats,
			       .limit = LIMIT_LINE_BYTES };

	fuzz_feed(&lines, bytes, size);
	lines_finish(&lines);
	return 0;
}
