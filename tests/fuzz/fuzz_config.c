/* Fuzzes the reader of the configuration file, with its [service NAME] sections. */
#include "cli/options.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct settings settings;
	struct error error;

	options_set_defaults(&settings);
	if (!options_read_config(&settings, fuzz_file(bytes, size), &error))
		fuzz_check_clean(error.text);
	options_release(&settings);
	return 0;
}
