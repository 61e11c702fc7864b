/* The signals that make habit-job act, and the letters that it and python-job print afterwards. */
#ifndef JOBS_HABITS_H
#define JOBS_HABITS_H

#include <signal.h>

/* Each habit's signal is SIGRTMIN plus its value. The first two are also gpu-job's. */
enum habit {
	HABIT_COUNT_SIGNAL,
	HABIT_FORK,
	HABIT_EXEC,	 /* Another thread than the main one runs the job anew. */
	HABIT_END_MAIN,	 /* The main thread exits, and the others carry on. */
	HABIT_CRASH,	 /* The job has a fault that its SIGSEGV handler does not expect. */
	HABIT_FAULT,	 /* The job has faults that it handles, as a JVM does. */
	HABIT_RUN_TIMER, /* An interval timer ticks for a while. */
	HABIT_COUNT,
};

#define HABIT_SIGNAL(habit) (SIGRTMIN + (habit))

#define MARK_COUNTED '.' /* The job has handled HABIT_COUNT_SIGNAL or HABIT_FORK. */
#define MARK_READY 'r'
#define MARK_CHECKPOINT 'c'
#define MARK_FAULTS_HANDLED 'f'
#define MARK_TIMER_DONE 't'
#define MARK_MAIN_ENDED 'm'
#define MARK_EINTR 'i' /* The main thread's epoll_wait() has failed with EINTR. */

#endif
