/* Lets a thread on which a request waits run ahead of the jobs' threads on a busy node. */
#ifndef BASE_PRIORITY_H
#define BASE_PRIORITY_H

#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The holders run at this niceness too. */
#define PRIORITY_RAISED_NICENESS (-10)

/* Raises the calling thread, if it has the right to. Threads that it starts later inherit that. */
static inline void priority_raise_thread(void)
{
	id_t thread = (id_t)syscall(SYS_gettid);
	int niceness = getpriority(PRIO_PROCESS, thread);

	setpriority(PRIO_PROCESS, thread, MIN(niceness, PRIORITY_RAISED_NICENESS));
}

#endif
