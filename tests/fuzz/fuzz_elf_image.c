/* Fuzzes the reader of a loaded ELF image's symbols. The input is the image. */
#include "fuzz.h"
#include "helpers/symbols/elf_image.h"
#include "qos/memory.h"
#include "support/fake_job.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct elf_image image;
	struct fake_job job;
	char name[300];

	fake_job_init_from(&job, bytes, size);
	if (elf_image_read(&image, &job.reader, FAKE_JOB_BASE)) {
		assert(image.symbol_count * sizeof(*image.symbols) <= size);
		for_each(symbol, image.symbols, image.symbol_count)
			if (elf_image_read_name(&image, &job.reader, symbol, name, sizeof(name)))
				assert(strlen(name) < MIN(sizeof(name), image.names_size));
		free(image.symbols);
	}
	free(job.bytes);
	return 0;
}
