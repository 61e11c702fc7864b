/*
 * parse-mqds FILE parses a copy of KFD's mqds file as the console does, and prints the number of
 * queues. The benchmarks time it.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	size_t queues = 0;
	struct mqds mqds;

	mqds_begin(&mqds);
	if (!lines_read(&mqds.dump.lines, fd, LIMIT_DEBUGFS_BYTES))
		err(1, "usage: parse-mqds FILE");
	hexdump_end(&mqds.dump);
	for_each(process, mqds.processes, mqds.count)
		queues += process->queue_count;
	printf("%zu\n", queues);
	mqds_free(&mqds);
	return 0;
}
