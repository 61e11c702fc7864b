/*
 * gputop-qos-verbs is the only program that links libibverbs, and so the only one that loads the
 * NIC vendors' plug-ins. gputop-qos starts it to describe the RDMA ports, or to run `rdma-probe`.
 */
#include <stdio.h>

#include "base/child.h"
#include "helpers/verbs/modes.h"
#include "node/rdma/verbs_client.h"
#include "qos/text.h"

int main(int argc, char **argv)
{
	bool is_our_version = child_version_matches(argc, argv);

	if (is_our_version && argc == 3 && text_equal(argv[2], VERBS_PORTS_MODE))
		return ports_mode_run();
	if (is_our_version && argc == 3 + PROBE_ARG_COUNT && text_equal(argv[2], VERBS_PROBE_MODE))
		return probe_mode_run(argv + 3);
	fputs(VERBS_PROGRAM ": only the gputop-qos of the same version starts this program\n",
	      stderr);
	return STATUS_USAGE;
}
