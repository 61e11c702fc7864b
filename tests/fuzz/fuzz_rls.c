/* Fuzzes the parser of KFD's `rls` file, which holds the runlists. */
#include "fuzz.h"
#include "node/kfd/rls_parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct rls rls;

	rls_begin(&rls);
	fuzz_feed(&rls.dump.lines, bytes, size);
	hexdump_end(&rls.dump);
	fuzz_check_clean(rls.dump.problem);
	rls_free(&rls);
	return 0;
}
