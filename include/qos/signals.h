/*
 * The two ways in which our programs receive signals: a program with a poll loop reads them from a
 * descriptor, and one that runs straight through checks a flag. Call these on the main thread; the
 * threads of thread_start() take no signals.
 *
 * The "stop signals" are SIGINT, SIGTERM and SIGHUP, except those that the program was started with
 * ignored, as under nohup.
 */
#ifndef QOS_SIGNALS_H
#define QOS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/signalfd.h>

/*
 * Blocks the signals in @numbers, and returns a signalfd for them that does not block, or -1 with
 * errno set. Unless @old_mask is NULL, it is set to the signal mask from before.
 */
int signals_open_fd(const int *numbers, size_t count, sigset_t *old_mask);

/* Calls signals_open_fd() for the stop signals and the signal @further, unless that is 0. */
int signals_open_stop_fd(int further);

/* Takes one pending signal from such a descriptor. Returns false if there is none. */
bool signals_read(int fd, struct signalfd_siginfo *info);

/*
 * Has each stop signal store its number in *@caught the first time that it arrives. The second time
 * it ends the program, so that a clean-up that hangs can be cut short. Unless @restarts_calls is
 * set, a system call that is waiting fails with EINTR.
 */
void signals_catch_stop_once(volatile sig_atomic_t *caught, bool restarts_calls);

#endif
