/* Fuzzes the shortening of kernel names. Each line of the input is a demangled name. */
#include "fuzz.h"
#include "helpers/symbols/label.h"
#include "node/kernel_names/kernel_names.h"
#include "node/kernel_names/name_table.h"
#include "qos/memory.h"
#include "qos/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_copy(bytes, size), *rest, label[SYMBOLS_LABEL_BYTES];
	struct name_table table = { 0 };
	struct table_name *names[64];
	size_t count = 0;

	for (char *line = strtok_r(text, "\n", &rest); line && count < ARRAY_SIZE(names);
	     line = strtok_r(NULL, "\n", &rest)) {
		uint64_t hash = job_checksum_of(0, line, strlen(line)).hash;

		label_make(line, label);
		assert(label[0]);
		text_clean(line);
		names[count++] = name_table_add(&table, hash, label, line);
	}
	while (count) {
		const char *short_name = name_table_text(&table, names[--count]);

		fuzz_check_clean(short_name);
		assert(short_name[0] && strlen(short_name) + 1 < KERNEL_NAME_BYTES);
		name_table_release(&table, names[count]);
	}
	assert(!table.count && !table.name_bytes);
	free(text);
	return 0;
}
