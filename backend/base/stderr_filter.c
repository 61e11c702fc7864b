#include "base/stderr_filter.h"

#include <stdbool.h>
#include <stdio.h>

#include "qos/memory.h"

static _Thread_local bool is_muted;
static FILE *real_stderr;

static ssize_t write_unless_muted(void *cookie, const char *bytes, size_t count)
{
	(void)cookie;
	return (ssize_t)(is_muted ? count : fwrite(bytes, 1, count, real_stderr));
}

/* Redirecting descriptor 2 instead would silence the other threads too. */
void stderr_filter_install(void)
{
	if (real_stderr)
		return;
	FILE *filter = memory_require(
		fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_unless_muted }));

	setvbuf(filter, NULL, _IONBF, 0);
	real_stderr = stderr;
	stderr = filter;
}

void stderr_filter_mute(void)
{
	is_muted = true;
}

void stderr_filter_unmute(void)
{
	is_muted = false;
}
