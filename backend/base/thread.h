#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread that takes no signals. Like allocation, it succeeds or ends the program. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

/* A condition variable for thread_wait_until(), whose deadline is on the system clock. */
void thread_init_condition(pthread_cond_t *condition);
/* Returns false once @deadline_ns, which may be TIME_NEVER, has passed. */
bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);

/* A descriptor that one thread makes readable for another's poll(). */
int thread_wakeup_open(void);
void thread_wakeup_signal(int fd);
void thread_wakeup_clear(int fd);

#endif
