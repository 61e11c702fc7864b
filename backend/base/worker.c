#include "base/worker.h"

#include <stdlib.h>

#include "base/thread.h"
#include "qos/clock.h"
#include "qos/memory.h"

struct worker {
	const char *name;
	void (*run)(void *state);
	void (*release)(void *state);
	void *state;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool started, busy, leaving, cleans_up;
};

static void destroy(struct worker *worker)
{
	worker->release(worker->state);
	pthread_cond_destroy(&worker->changed);
	pthread_mutex_destroy(&worker->lock);
	free(worker);
}

static void *serve(void *argument)
{
	struct worker *worker = argument;

	pthread_mutex_lock(&worker->lock);
	while (!worker->leaving) {
		if (!worker->busy) {
			thread_wait_until(&worker->changed, &worker->lock, TIME_NEVER);
			continue;
		}
		pthread_mutex_unlock(&worker->lock);
		worker->run(worker->state);
		pthread_mutex_lock(&worker->lock);
		worker->busy = false;
		pthread_cond_broadcast(&worker->changed);
	}
	bool cleans_up = worker->cleans_up;

	pthread_mutex_unlock(&worker->lock);
	if (cleans_up)
		destroy(worker);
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

void worker_begin(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	if (!worker->started)
		worker->thread = thread_start(worker->name, serve, worker);
	worker->started = worker->busy = true;
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_broadcast(&worker->changed);
}

bool worker_wait(struct worker *worker, int64_t timeout_ns)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	pthread_mutex_lock(&worker->lock);
	while (worker->busy && timeout_ns > 0 &&
	       thread_wait_until(&worker->changed, &worker->lock, deadline_ns))
		;
	bool is_idle = !worker->busy;

	pthread_mutex_unlock(&worker->lock);
	return is_idle;
}

void worker_abandon(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	bool is_busy = worker->busy;

	worker->leaving = true;
	worker->cleans_up = is_busy;
	if (is_busy)
		pthread_detach(worker->thread);
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	if (is_busy)
		return;
	/* An idle thread is not inside a read, so it ends at once. */
	if (worker->started)
		pthread_join(worker->thread, NULL);
	destroy(worker);
}
