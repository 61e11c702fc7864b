#include "monitor/sample_once.h"

#include <poll.h>

/* A rate needs two samples, and this is the time between them. */
#define RATE_INTERVAL_MS 300

const struct snapshot *sample_once(const struct settings *settings, enum monitor_mode mode,
				   unsigned details, struct error *error)
{
	const struct settings passive = {
		.demo = settings->demo,
		.root = settings->root,
		.refresh_ns = settings->refresh_ns,
		.window_ns = settings->window_ns,
		.mqds = settings->mqds,
		.kernels = settings->kernels,
		.online = settings->online,
		.offline = settings->offline,
		.services = settings->services,
		.service_count = settings->service_count,
		.readonly = true,
	};
	struct monitor *monitor = monitor_open(&passive, mode, &system_clock, error);

	if (!monitor)
		return NULL;
	monitor_set_detail(monitor, details, 0);
	if (mode == MONITOR_REPORT && !settings->root) {
		snapshot_release(monitor_sample(monitor));
		poll(NULL, 0, RATE_INTERVAL_MS);
	}
	const struct snapshot *snapshot = monitor_sample(monitor);

	monitor_close(monitor);
	return snapshot;
}
