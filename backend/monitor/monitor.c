/*
 * Runs the parts that wiring.c opens, on two threads besides the caller's. The sampler thread
 * builds snapshots and offers them to the caller. The control thread runs the event loop that talks
 * to the holders and to the gate's clients. Neither waits for the other, nor for the screen.
 */
#include "qos/monitor.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "control/actions/control.h"
#include "control/admin/admin.h"
#include "control/admin/governor_lock.h"
#include "export/history/history_writer.h"
#include "export/recording/recorder.h"
#include "latency/latency.h"
#include "monitor/reload.h"
#include "monitor/wiring.h"
#include "qos/memory.h"
#include "snapshot/events.h"

/* Rates need two samples, so the second comes early. */
#define SECOND_SAMPLE_NS (300 * NS_PER_MS)
/* An event brings the next sample forward, but a burst of events shares one snapshot. */
#define SHORTEST_INTERVAL_NS (30 * NS_PER_MS)

struct monitor {
	struct wiring wiring;
	pthread_t control_thread, sampler_thread;
	bool has_sampler;
	atomic_bool control_stopping;
	atomic_uint details;
	unsigned earlier_details[2]; /* of the last two snapshots that were offered, newest first */
	_Atomic pid_t inspected;
	const pid_t *watched;
	size_t watched_count;
	int offer_fd; /* readable while `offered` is set */

	/* The lock guards the members below it. It is never held while sampling. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool sampler_stopping;
	bool woken;			/* the next sample is wanted early */
	const struct snapshot *offered; /* the caller has not fetched this yet */
};

static void wake_sampler(void *context)
{
	struct monitor *monitor = context;

	pthread_mutex_lock(&monitor->lock);
	monitor->woken = true;
	pthread_cond_signal(&monitor->changed);
	pthread_mutex_unlock(&monitor->lock);
}

static void *run_control(void *argument)
{
	struct monitor *monitor = argument;

	while (!monitor->control_stopping)
		loop_run_once(monitor->wiring.loop, TIME_NEVER);
	return NULL;
}

/* This is posted to the loop, so that the actions that were posted before it run first. */
static void stop_control(void *context)
{
	((struct monitor *)context)->control_stopping = true;
}

static void free_monitor(struct monitor *monitor)
{
	events_free(monitor->wiring.context.events);
	snapshot_release(monitor->offered);
	close(monitor->offer_fd);
	pthread_cond_destroy(&monitor->changed);
	pthread_mutex_destroy(&monitor->lock);
	free(monitor);
}

static struct monitor *open_monitor(const struct settings *settings, enum monitor_mode mode,
				    const struct settings_reader *reader, const struct clock *clock,
				    struct error *error)
{
	struct monitor *monitor = memory_alloc(1, sizeof(*monitor));

	pthread_mutex_init(&monitor->lock, NULL);
	thread_init_condition(&monitor->changed);
	monitor->offer_fd = thread_wakeup_open();
	if (!wiring_open(&monitor->wiring, settings, mode, clock,
			 events_new(clock, wake_sampler, monitor), error)) {
		wiring_close(&monitor->wiring, NULL);
		free_monitor(monitor);
		return NULL;
	}
	if (reader) {
		monitor->wiring.reload = reload_open(&monitor->wiring, settings, reader);
		admin_watch_reloads(monitor->wiring.admin, reload_request, monitor->wiring.reload);
	}
	monitor->control_thread = thread_start("control", run_control, monitor);
	return monitor;
}

struct monitor *monitor_open(const struct settings *settings, enum monitor_mode mode,
			     const struct clock *clock, struct error *error)
{
	return open_monitor(settings, mode, NULL, clock, error);
}

struct monitor *monitor_open_serve(const struct settings *settings,
				   const struct settings_reader *reader, const struct clock *clock,
				   struct error *error)
{
	return open_monitor(settings, MONITOR_SERVE, reader, clock, error);
}

static void stop_threads(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	monitor->sampler_stopping = true;
	pthread_cond_signal(&monitor->changed);
	pthread_mutex_unlock(&monitor->lock);
	if (monitor->has_sampler)
		pthread_join(monitor->sampler_thread, NULL);
	loop_post(monitor->wiring.loop, stop_control, monitor);
	pthread_join(monitor->control_thread, NULL);
}

void monitor_close(struct monitor *monitor)
{
	stop_threads(monitor);
	wiring_close(&monitor->wiring, NULL);
	free_monitor(monitor);
}

void monitor_close_with_events(struct monitor *monitor,
			       void (*report)(void *context, const struct event *event),
			       void *context)
{
	struct snapshot *last = draft_new();

	stop_threads(monitor);
	wiring_close(&monitor->wiring, last);
	if (monitor->offered)
		for_each(event, monitor->offered->events, monitor->offered->event_count)
			report(context, event);
	for_each(event, last->events, last->event_count)
		report(context, event);
	snapshot_release(last);
	free_monitor(monitor);
}

bool monitor_has_governor_lock(const struct monitor *monitor)
{
	return monitor->wiring.context.is_live && governor_lock_find_owner().pid == getpid();
}

static const struct snapshot *sample(struct monitor *monitor, bool moves_events)
{
	struct sample_request request = wiring_sample_request(&monitor->wiring);

	request.details = monitor->details;
	request.inspected = monitor->inspected;
	request.watched = monitor->watched;
	request.watched_count = monitor->watched_count;
	return wiring_sample(&monitor->wiring, &request, moves_events);
}

static const struct snapshot *sample_and_record(struct monitor *monitor, bool moves_events)
{
	const struct snapshot *snapshot = sample(monitor, moves_events);

	if (monitor->wiring.recorder)
		recorder_add(monitor->wiring.recorder, snapshot);
	if (monitor->wiring.history)
		history_writer_add(monitor->wiring.history, snapshot);
	return snapshot;
}

const struct snapshot *monitor_sample(struct monitor *monitor)
{
	return sample_and_record(monitor, true);
}

void monitor_warm_up(struct monitor *monitor)
{
	snapshot_release(sample(monitor, false));
}

bool monitor_flush(struct monitor *monitor, struct error *error)
{
	return !monitor->wiring.recorder || recorder_flush(monitor->wiring.recorder, error);
}

/*
 * Snapshots with details are large, and malloc would keep their memory after the view that showed
 * them is closed. The caller has released the last of them by the time that it fetches the next.
 */
static void return_memory_of_closed_views(struct monitor *monitor)
{
	unsigned *earlier = monitor->earlier_details;

	if (earlier[1] & ~earlier[0])
		malloc_trim(0);
	earlier[1] = earlier[0];
	earlier[0] = monitor->details;
}

/*
 * Called with the lock held, which it drops while it samples. The control thread needs fresh data
 * even while the caller has not fetched the last snapshot. The new one is then not offered, so the
 * events stay queued for a later one.
 */
static void sample_and_offer(struct monitor *monitor)
{
	bool is_wanted = !monitor->offered;

	monitor->woken = false;
	pthread_mutex_unlock(&monitor->lock);
	if (is_wanted)
		return_memory_of_closed_views(monitor);
	const struct snapshot *snapshot = sample_and_record(monitor, is_wanted);

	if (!is_wanted)
		snapshot_release(snapshot);
	pthread_mutex_lock(&monitor->lock);
	if (is_wanted) {
		monitor->offered = snapshot;
		thread_wakeup_signal(monitor->offer_fd);
	}
}

static void *run_sampler(void *argument)
{
	struct monitor *monitor = argument;
	int64_t refresh_ns = monitor->wiring.context.settings->refresh_ns;
	int64_t due_ns = clock_now_ns(&system_clock) + MIN(refresh_ns, SECOND_SAMPLE_NS);

	pthread_mutex_lock(&monitor->lock);
	while (!monitor->sampler_stopping) {
		sample_and_offer(monitor);
		int64_t now_ns = clock_now_ns(&system_clock);

		/* Refreshes that a slow sample has missed are skipped, not made up for. */
		if (due_ns <= now_ns)
			due_ns += ((now_ns - due_ns) / refresh_ns + 1) * refresh_ns;
		int64_t soonest_ns = MIN(due_ns, now_ns + SHORTEST_INTERVAL_NS);

		while (!monitor->sampler_stopping &&
		       thread_wait_until(&monitor->changed, &monitor->lock,
					 monitor->woken && !monitor->offered ? soonest_ns : due_ns))
			;
	}
	pthread_mutex_unlock(&monitor->lock);
	return NULL;
}

int monitor_start(struct monitor *monitor)
{
	monitor->has_sampler = true;
	monitor->sampler_thread = thread_start("sampler", run_sampler, monitor);
	return monitor->offer_fd;
}

const struct snapshot *monitor_next_snapshot(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	const struct snapshot *snapshot = monitor->offered;

	monitor->offered = NULL;
	thread_wakeup_clear(monitor->offer_fd);
	if (monitor->woken)
		pthread_cond_signal(&monitor->changed);
	pthread_mutex_unlock(&monitor->lock);
	return snapshot;
}

void monitor_set_detail(struct monitor *monitor, unsigned details, pid_t inspected)
{
	monitor->inspected = inspected;
	unsigned before = atomic_exchange(&monitor->details, details);

	if (details & ~before)
		wake_sampler(monitor);
}

void monitor_watch_kernels(struct monitor *monitor, const pid_t *pids, size_t count)
{
	monitor->watched = pids;
	monitor->watched_count = count;
}

void monitor_act(struct monitor *monitor, const struct action *action)
{
	struct wiring *wiring = &monitor->wiring;

	if (action->kind == ACTION_GOVERNOR_ON || action->kind == ACTION_GOVERNOR_OFF)
		admin_act(wiring->admin, action);
	else if (action->kind == ACTION_ADD_LATENCY)
		latency_add_input(wiring->latency, action->text);
	else
		control_act(wiring->control, action);
}

void monitor_reload(struct monitor *monitor, const char *who)
{
	reload_request(monitor->wiring.reload, -1, who);
}
