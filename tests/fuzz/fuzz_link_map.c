/*
 * Fuzzes the whole search for kernels' symbols: the runtime's image, its list of code objects, and
 * their images. The input is the job's memory, and every eighth address in it is asked for.
 */
#include "fuzz.h"
#include "helpers/symbols/kernel_symbols.h"
#include "support/fake_job.h"

static void check_symbol(void *reader, const struct kernel_symbol *symbol)
{
	assert(symbol->name[0] && strlen(symbol->name) < sizeof(symbol->name));
	assert(job_checksums_match(reader, symbol->sources, SYMBOLS_SOURCES));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct symbols_request request = { 1, .runtimes = { FAKE_JOB_BASE } };
	struct fake_job job;

	request.kernel_count = 0;
	for (size_t offset = 0; offset < size && request.kernel_count < SYMBOLS_MOST_KERNELS;
	     offset += 8)
		request.kernels[request.kernel_count++] = FAKE_JOB_BASE + offset;
	fake_job_init_from(&job, bytes, size);
	assert(kernel_symbols_find(&job.reader, &request, check_symbol, &job.reader) <
	       SYMBOLS_OUTCOMES);
	free(job.bytes);
	return 0;
}
