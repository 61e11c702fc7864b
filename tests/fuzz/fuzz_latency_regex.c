/* Fuzzes the matching of --latency-regex. The input is one line, and the regexes are fixed. */
#include <math.h>

#include "fuzz.h"
#include "latency/logs/line_regex.h"
#include "qos/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static char *specs[] = { "took ([0-9.]+)", "ttft_s:first=([^ ]+) ?(ms|s)?",
				 "tpot:([0-9]+)?/(.*)" };
	static struct line_regex_set *patterns;
	char *line = fuzz_copy(bytes, size);
	struct log_line_values values;
	struct error error = { 0 };

	if (!patterns)
		patterns = memory_require(line_regex_compile(
			&(struct text_list){ specs, ARRAY_SIZE(specs) }, &error));
	if (line_regex_parse(patterns, line, &values, &error) == LOG_LINE_VALUES)
		for_each(ms, values.ms, METRIC_COUNT)
			assert(!ms->known || (isfinite(ms->value) && ms->value >= 0));
	fuzz_check_clean(error.text);
	free(line);
	return 0;
}
