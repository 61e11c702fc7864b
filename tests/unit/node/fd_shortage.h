/* Makes every attempt of the test process to get a new file descriptor fail with EMFILE. */
#ifndef NODE_FD_SHORTAGE_H
#define NODE_FD_SHORTAGE_H

#include <sys/resource.h>

#include "support/unit.h"

/* Returns the limit to pass to fd_shortage_end(). */
static inline struct rlimit fd_shortage_begin(void)
{
	struct rlimit usual;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max }), 0);
	return usual;
}

static inline void fd_shortage_end(struct rlimit usual)
{
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

#endif
