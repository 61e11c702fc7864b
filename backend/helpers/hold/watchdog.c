#include "helpers/hold/watchdog.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "hold/protocol/types.h"

#define SHORT_SECONDS 2
#define LONG_SECONDS (HOLD_WATCHDOG_LONG_NS / NS_PER_S)

/* We use the raw system calls, since before glibc 2.34 their wrappers need librt and libpthread. */
static int timer;

static void arm_timer(time_t seconds)
{
	struct itimerspec expiry = { .it_value.tv_sec = seconds };

	if (syscall(SYS_timer_settime, timer, 0, &expiry, NULL))
		_exit(EXIT_FAILURE);
}

int watchdog_start(void)
{
	struct sigevent kill = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };

	if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &kill, &timer))
		return errno;
	watchdog_renew();
	return 0;
}

void watchdog_renew(void)
{
	arm_timer(SHORT_SECONDS);
}

void watchdog_extend(void)
{
	arm_timer(LONG_SECONDS);
}
