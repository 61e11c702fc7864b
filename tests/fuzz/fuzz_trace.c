/* Fuzzes the simulator's reader of traces, in CSV and in JSON lines. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "tools/simulate/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int fd = open(fuzz_file(bytes, size), O_RDONLY);
	struct trace trace;
	struct error error;

	if (trace_read(fd, &trace, &error)) {
		assert(trace.count && trace.arrivals[0].time_ns == 0);
		for (size_t i = 1; i < trace.count; i++)
			assert(trace.arrivals[i - 1].time_ns <= trace.arrivals[i].time_ns);
		free(trace.arrivals);
	} else {
		fuzz_check_clean(error.text);
	}
	close(fd);
	return 0;
}
