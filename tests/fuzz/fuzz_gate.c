/* Fuzzes the splitting and parsing of the lines that a gate client sends. */
#include "control/gate/gate_line.h"
#include "fuzz.h"

static void check_line(void *context, char *text, size_t length)
{
	struct gate_line line;

	(void)context;
	if (!text || gate_line_parse(text, length, &line) != GATE_LINE_STEP)
		return;
	assert(line.id_length && line.id >= text && line.id + line.id_length <= text + length);
	assert(!memchr(line.id, '\0', line.id_length));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct lines lines = { .handle = check_line, .limit = LIMIT_GATE_LINE_BYTES };

	fuzz_feed(&lines, bytes, size);
	lines_finish(&lines);
	return 0;
}
