/* Gets the snapshot that `status` reports on (qos/status.h): that of `serve`, or else a new one. */
#include <poll.h>

#include "export/status/status_reader.h"
#include "qos/monitor.h"
#include "qos/status.h"
#include "qos/status_server.h"

/* The reader gives up on a silent `serve` sooner than this. */
#define SERVE_TIMEOUT_NS (10 * NS_PER_S)
/* Latencies are measured between two samples, which are this far apart. */
#define MEASURING_MS 500

static struct status_reading ask_serve(void)
{
	struct status_reader *reader = status_reader_open(STATUS_SOCKET_PATH, NULL);
	struct status_reading reading = status_reader_get(reader, SERVE_TIMEOUT_NS);

	status_reader_close(reader);
	return reading;
}

/* A check may run every minute, so it records nothing and does not risk reading the MQDs. */
static const struct snapshot *sample_node(const struct settings *settings, struct error *error)
{
	struct settings passive = *settings;

	passive.record = passive.governor = NULL;
	passive.mqds = MQDS_NEVER;
	passive.readonly = true;
	struct monitor *monitor = monitor_open(&passive, MONITOR_REPORT, &system_clock, error);

	if (!monitor)
		return NULL;
	if (!settings->root) {
		monitor_warm_up(monitor);
		poll(NULL, 0, MEASURING_MS);
	}
	const struct snapshot *snapshot = monitor_sample(monitor);

	monitor_close(monitor);
	return snapshot;
}

bool status_report_make(const struct settings *settings, struct status_report *report,
			struct error *error)
{
	struct status_reading reading = { .state = STATUS_READER_NO_SERVE };

	if (!settings->demo && !settings->root)
		reading = ask_serve();
	const struct snapshot *snapshot = reading.snapshot ?: sample_node(settings, error);

	if (!snapshot)
		return false;
	*report = status_report_of(snapshot,
				   reading.state == STATUS_READER_BROKEN ? reading.reason : NULL);
	snapshot_release(snapshot);
	return true;
}
