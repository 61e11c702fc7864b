/* Each line is one argument. No command is run. */
#include "cli/arguments.h"
#include "commands/commands.h"
#include "fuzz.h"
#include "qos/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_copy(bytes, size), *rest = text, *words[64] = { "gputop-qos" };
	struct arguments arguments;
	struct settings settings;
	struct error error = { 0 };
	size_t count = 1;

	while (rest && count + 1 < ARRAY_SIZE(words))
		words[count++] = strsep(&rest, "\n");
	options_set_defaults(&settings);
	if (!arguments_parse(&arguments, commands, (int)count, words, &error) ||
	    !arguments_apply(&arguments, &settings, &error))
		assert(error.status == STATUS_USAGE && error.text[0]);
	fuzz_check_clean(error.text);
	arguments_release(&arguments);
	options_release(&settings);
	free(text);
	return 0;
}
