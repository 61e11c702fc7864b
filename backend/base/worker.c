#include "base/worker.h"

#include <stdlib.h>

#include "base/thread.h"
#include "qos/clock.h"
#include "qos/memory.h"

struct worker {
	const char *name;
	void (*run)(void *state);
	void (*release)(void *state); /* NULL if the owner keeps the state */
	void *state;
	void (*notify)(void *context); /* may be NULL */
	void *notify_context;
	pthread_t thread;

	/* The lock guards the members below, and is never held during a run. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool has_thread, is_busy, is_abandoned;
	bool thread_frees; /* it was abandoned during a run, so its own thread frees it */
	int64_t duration_ns;
};

static void free_worker(struct worker *worker)
{
	if (worker->release)
		worker->release(worker->state);
	pthread_cond_destroy(&worker->changed);
	pthread_mutex_destroy(&worker->lock);
	free(worker);
}

/* The caller holds the lock. It is dropped during the run. */
static void run_once(struct worker *worker)
{
	pthread_mutex_unlock(&worker->lock);
	int64_t began_ns = clock_now_ns(&system_clock);

	worker->run(worker->state);
	pthread_mutex_lock(&worker->lock);
	worker->duration_ns = clock_now_ns(&system_clock) - began_ns;
	worker->is_busy = false;
	pthread_cond_broadcast(&worker->changed);
	if (worker->notify && !worker->is_abandoned)
		worker->notify(worker->notify_context);
}

static void *run_thread(void *argument)
{
	struct worker *worker = argument;

	pthread_mutex_lock(&worker->lock);
	while (!worker->is_abandoned) {
		if (worker->is_busy)
			run_once(worker);
		else
			thread_wait_until(&worker->changed, &worker->lock, TIME_NEVER);
	}
	bool thread_frees = worker->thread_frees;

	pthread_mutex_unlock(&worker->lock);
	if (thread_frees)
		free_worker(worker);
	return NULL;
}

struct worker *worker_new(const char *name, void (*run)(void *state), void (*release)(void *state),
			  void *state)
{
	struct worker *worker = memory_alloc(1, sizeof(*worker));

	*worker = (struct worker){ .name = name, .run = run, .release = release, .state = state };
	pthread_mutex_init(&worker->lock, NULL);
	thread_init_condition(&worker->changed);
	return worker;
}

void worker_notify_when_idle(struct worker *worker, void (*notify)(void *context), void *context)
{
	worker->notify = notify;
	worker->notify_context = context;
}

void worker_begin(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	if (!worker->has_thread)
		worker->thread = thread_start(worker->name, run_thread, worker);
	worker->has_thread = worker->is_busy = true;
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
}

bool worker_wait(struct worker *worker, int64_t timeout_ns)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	pthread_mutex_lock(&worker->lock);
	while (worker->is_busy && timeout_ns > 0 &&
	       thread_wait_until(&worker->changed, &worker->lock, deadline_ns))
		;
	bool is_idle = !worker->is_busy;

	pthread_mutex_unlock(&worker->lock);
	return is_idle;
}

int64_t worker_duration_ns(const struct worker *worker)
{
	return worker->duration_ns;
}

void worker_abandon(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	bool is_busy = worker->is_busy;

	worker->is_abandoned = true;
	worker->thread_frees = is_busy;
	if (is_busy)
		pthread_detach(worker->thread);
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	if (is_busy)
		return;
	/* An idle thread is not inside a read, so it ends at once. */
	if (worker->has_thread)
		pthread_join(worker->thread, NULL);
	free_worker(worker);
}

bool worker_run_for(const char *name, void (*run)(void *state), void (*release)(void *state),
		    void *state, int64_t timeout_ns)
{
	struct worker *worker = worker_new(name, run, release, state);

	worker_begin(worker);
	bool has_ended = worker_wait(worker, timeout_ns);

	if (has_ended)
		worker->release = NULL;
	worker_abandon(worker);
	return has_ended;
}
