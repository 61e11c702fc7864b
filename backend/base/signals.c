/* Receives signals through a descriptor or a flag: see qos/signals.h. */
#include "qos/signals.h"

#include <unistd.h>

#include "qos/memory.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t *caught_signal;

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN;
}

int signals_open_fd(const int *numbers, size_t count, sigset_t *old_mask)
{
	sigset_t set;

	sigemptyset(&set);
	for_each(number, numbers, count)
		sigaddset(&set, *number);
	/* On Linux this equals pthread_sigmask(), for which the holder would need libpthread. */
	sigprocmask(SIG_BLOCK, &set, old_mask);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

int signals_open_stop_fd(int further)
{
	int numbers[1 + ARRAY_SIZE(stop_signals)] = { further };
	size_t count = further != 0;

	for_each(number, stop_signals, ARRAY_SIZE(stop_signals))
		if (!is_ignored(*number))
			numbers[count++] = *number;
	return signals_open_fd(numbers, count, NULL);
}

bool signals_read(int fd, struct signalfd_siginfo *info)
{
	return read(fd, info, sizeof(*info)) == sizeof(*info);
}

static void store_signal(int number)
{
	*caught_signal = number;
}

void signals_catch_stop_once(volatile sig_atomic_t *caught, bool restarts_calls)
{
	struct sigaction action = {
		.sa_handler = store_signal,
		.sa_flags = (int)(SA_RESETHAND | (restarts_calls ? SA_RESTART : 0)),
	};

	caught_signal = caught;
	for_each(number, stop_signals, ARRAY_SIZE(stop_signals))
		if (!is_ignored(*number))
			sigaction(*number, &action, NULL);
}
