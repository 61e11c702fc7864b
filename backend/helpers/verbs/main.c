/* gputop-qos-verbs: the only program that links libibverbs, and so loads the vendors' plug-ins. */
#include <stdio.h>

#include "helpers/verbs/modes.h"
#include "node/rdma/verbs_client.h"
#include "qos/text.h"

int main(int argc, char **argv)
{
	if (argc == 2 && text_equal(argv[1], SURVEY_MODE))
		return survey_mode_run();
	if (argc == 2 + LAUNCH_ARGUMENTS && text_equal(argv[1], LAUNCH_MODE))
		return probe_mode_run(argv + 2);
	fputs(VERBS_PROGRAM ": only the gputop-qos of the same version starts this program\n",
	      stderr);
	return STATUS_USAGE;
}
