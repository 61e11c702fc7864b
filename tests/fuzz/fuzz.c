#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"

char *fuzz_copy(const uint8_t *bytes, size_t size)
{
	return memcpy(memory_alloc(size + 1, 1), bytes, size);
}

void fuzz_feed(struct lines *lines, const uint8_t *bytes, size_t size)
{
	char *first = fuzz_copy(bytes, size / 2),
	     *rest = fuzz_copy(bytes + size / 2, size - size / 2);

	lines_feed(lines, first, size / 2);
	lines_feed(lines, rest, size - size / 2);
	free(first);
	free(rest);
}

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0)
		fd = memfd_create("fuzz", 0);
	if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
		abort();
	return text_format(path, sizeof(path), "/proc/self/fd/%d", fd);
}

int fuzz_open_tree(void)
{
	atexit(scratch_tree_close);
	return scratch_tree_open();
}

void fuzz_check_clean(const char *text)
{
	char *cleaned = memory_copy_text(text);

	text_clean(cleaned);
	assert(strcmp(cleaned, text) == 0);
	free(cleaned);
}
