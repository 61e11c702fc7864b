/*
 * Says which of the known crashes in KFD's SUSPEND call the running driver may have. A driver
 * counts as free of one only if its source has been read. The KFD version cannot tell, since
 * Linux 6.12 and AMD's DKMS driver 6.12.12 both report 1.17, so this goes by their own version
 * numbers.
 */
#ifndef NODE_KFD_DRIVER_BUGS_H
#define NODE_KFD_DRIVER_BUGS_H

#include <stdbool.h>

struct driver_bugs {
	/* SUSPEND reads each SDMA queue's descriptor as if it were a larger, compute one. */
	bool overreads_sdma;
	/* SUSPEND flushes the TLB of GPUs on which the process has no address space. */
	bool flushes_unacquired;
};

struct driver_bugs driver_bugs_find(int root_fd);

#endif
