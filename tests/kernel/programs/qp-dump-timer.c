/* For each line of its input, dumps and attributes all QPs, and prints "LINE: OWNED NANOSECONDS".
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "rdma/qp_dump.h"
#include "util/files.h"

int main(void)
{
	struct qp_dump dump = { .root_fd = files_open(AT_FDCWD, "/") };
	struct qp_dump_result shown = { 0 };
	char line[32];

	while (fgets(line, sizeof(line), stdin)) {
		struct qp_dump_result result = qp_dump_run(&dump);
		size_t owned = 0;

		if (result.problem)
			errx(1, "%s", result.problem);
		for_each(qp, result.all.qps, result.all.qp_count)
			owned += qp->pid.known;
		printf("%s: %zu %" PRId64 "\n", text_trim(line), owned, result.duration_ns);
		fflush(stdout);
		/* As in the console, a result lasts until the next is there. */
		arena_clear(&shown.arena);
		shown = result;
	}
	arena_clear(&shown.arena);
	qp_dump_close(&dump);
	return 0;
}
