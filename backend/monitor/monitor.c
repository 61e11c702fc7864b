/*
 * Two threads besides the caller's: the sampler builds snapshots, and the control thread runs the
 * loop that talks to holders. Neither waits for the other, nor for the screen.
 */
#include "qos/monitor.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "base/thread.h"
#include "export/recording/recorder.h"
#include "monitor/wiring.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

#define CONSOLE_TIMEOUT_NS (100 * NS_PER_MS)
/* Longer than the 9 s for which a failing preemption can hold the driver's locks. */
#define REPORT_TIMEOUT_NS (12 * NS_PER_S)
#define ACT_TIMEOUT_NS (2 * NS_PER_S)
/* Rates need two samples, so the second comes early. */
#define SECOND_SAMPLE_NS (300 * NS_PER_MS)
/* Events in a burst share a snapshot. */
#define SHORTEST_INTERVAL_NS (30 * NS_PER_MS)

struct monitor {
	struct wiring wiring;
	pthread_t control_thread, sampler_thread;
	bool has_sampler;
	atomic_bool control_stopping;
	atomic_uint details;
	_Atomic pid_t inspected;
	int bell_fd;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool sampler_stopping, woken;
	const struct snapshot *offered;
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

/* Posted, so that the actions that were posted before it are carried out. */
static void stop_control(void *context)
{
	((struct monitor *)context)->control_stopping = true;
}

static void release(struct monitor *monitor)
{
	wiring_close(&monitor->wiring);
	events_free(monitor->wiring.context.events);
	snapshot_release(monitor->offered);
	close(monitor->bell_fd);
	pthread_cond_destroy(&monitor->changed);
	pthread_mutex_destroy(&monitor->lock);
	free(monitor);
}

struct monitor *monitor_open(const struct settings *settings, enum monitor_mode mode,
			     const struct clock *clock, struct error *error)
{
	struct monitor *monitor = memory_alloc(1, sizeof(*monitor));

	pthread_mutex_init(&monitor->lock, NULL);
	thread_init_condition(&monitor->changed);
	monitor->bell_fd = thread_wakeup_open();
	monitor->wiring.context = (struct source_context){
		.settings = settings,
		.clock = clock,
		.mode = mode,
		.events = events_new(clock, wake_sampler, monitor),
	};
	if (!wiring_open(&monitor->wiring, error)) {
		release(monitor);
		return NULL;
	}
	monitor->control_thread = thread_start("control", run_control, monitor);
	return monitor;
}

void monitor_close(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	monitor->sampler_stopping = true;
	pthread_cond_signal(&monitor->changed);
	pthread_mutex_unlock(&monitor->lock);
	if (monitor->has_sampler)
		pthread_join(monitor->sampler_thread, NULL);
	loop_post(monitor->wiring.loop, stop_control, monitor);
	pthread_join(monitor->control_thread, NULL);
	release(monitor);
}

static int64_t patience_of(enum monitor_mode mode)
{
	if (mode == MONITOR_CONSOLE || mode == MONITOR_SERVE)
		return CONSOLE_TIMEOUT_NS;
	return mode == MONITOR_REPORT ? REPORT_TIMEOUT_NS : ACT_TIMEOUT_NS;
}

static const struct snapshot *sample(struct monitor *monitor, bool takes_events)
{
	struct wiring *wiring = &monitor->wiring;
	const struct source_context *context = &wiring->context;
	struct snapshot *draft = draft_new();
	struct sample_request round = {
		.now_ns = clock_now_ns(context->clock),
		.timeout_ns = patience_of(context->mode),
		.details = monitor->details,
		.inspected = monitor->inspected,
	};
	struct utsname system;

	draft->time_ms = clock_wall_ms(context->clock);
	if (context->is_live && uname(&system) == 0)
		draft->host = arena_text(draft->arena, system.nodename);
	else if (files_read(context->root_fd, system.nodename, sizeof(system.nodename),
			    "proc/sys/kernel/hostname") > 0)
		draft->host = arena_text(draft->arena, text_trim(system.nodename));
	for_each(source, wiring->sources, wiring->source_count)
		(*source)->fill(*source, draft, &round);
	if (takes_events)
		events_move_to(context->events, draft);
	wiring_observe(wiring, draft);
	return draft;
}

static const struct snapshot *sample_and_record(struct monitor *monitor, bool takes_events)
{
	const struct snapshot *snapshot = sample(monitor, takes_events);

	if (monitor->wiring.recorder)
		recorder_add(monitor->wiring.recorder, snapshot);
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

/* Control needs fresh data even while nobody takes it; events then wait for a later snapshot. */
static void sample_and_offer(struct monitor *monitor)
{
	bool is_wanted = !monitor->offered;

	monitor->woken = false;
	pthread_mutex_unlock(&monitor->lock);
	const struct snapshot *snapshot = sample_and_record(monitor, is_wanted);

	pthread_mutex_lock(&monitor->lock);
	if (is_wanted) {
		monitor->offered = snapshot;
		thread_wakeup_signal(monitor->bell_fd);
	} else {
		snapshot_release(snapshot);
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
	return monitor->bell_fd;
}

const struct snapshot *monitor_next_snapshot(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	const struct snapshot *snapshot = monitor->offered;

	monitor->offered = NULL;
	thread_wakeup_clear(monitor->bell_fd);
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

void monitor_act(struct monitor *monitor, const struct action *action)
{
	wiring_act(&monitor->wiring, action);
}
