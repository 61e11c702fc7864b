/* gputop-qos-verbs: the only program that links libibverbs, and so loads the vendors' plug-ins. */
#include <stdio.h>

#include "helpers/verbs/modes.h"
#include "node/rdma/verbs_client.h"
#include "qos/text.h"

int main(int argc, char **argv)
{
	if (argc == 2 && text_equal(argv[1], VERBS_PORTS_MODE))
		return ports_mode_run();
	if (argc == 2 + PROBE_ARG_COUNT && text_equal(argv[1], VERBS_PROBE_MODE))
		return probe_mode_run(argv + 2);
	fputs(VERBS_PROGRAM ": only the gputop-qos of the same version starts this program\n",
	      stderr);
	return STATUS_USAGE;
}
