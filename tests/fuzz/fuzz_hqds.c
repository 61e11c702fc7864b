/* Fuzzes the parser of KFD's `hqds` file, which holds the registers of the hardware queue slots. */
#include "fuzz.h"
#include "node/kfd/hqds_parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct hqds hqds;

	hqds_begin(&hqds);
	fuzz_feed(&hqds.dump.lines, bytes, size);
	hexdump_end(&hqds.dump);
	fuzz_check_clean(hqds.dump.problem);
	hqds_free(&hqds);
	return 0;
}
