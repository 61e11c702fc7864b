/*
 * Starts threads, and gives them two ways to wait for each other: a condition variable with a
 * deadline, and a descriptor that wakes a poll().
 */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Starts a thread that takes no signals. @name has 15 characters at most. Like allocation, this
 * succeeds or ends the program.
 */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

/* Sets up a condition variable for thread_wait_until(). */
void thread_init_condition(pthread_cond_t *condition);
/*
 * Waits for @condition, with @lock held. Returns false once @deadline_ns has passed. The deadline
 * is on the system clock, and may be TIME_NEVER.
 */
bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);

/*
 * Opens an eventfd, or ends the program. thread_wakeup_signal() makes it readable, from any thread,
 * and it stays so until thread_wakeup_clear().
 */
int thread_wakeup_open(void);
void thread_wakeup_signal(int fd);
void thread_wakeup_clear(int fd);

#endif
