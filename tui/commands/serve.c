/*
 * `gputop-qos serve` is the daemon. The monitor's threads sample the node and run the governor and
 * the gate. The main thread, here, passes each snapshot on to the metrics exporter and the
 * status socket, writes its events to the log on stderr, keeps systemd informed, and waits for a
 * signal to stop.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "cli/reread.h"
#include "commands/commands.h"
#include "qos/admin.h"
#include "qos/exporter.h"
#include "qos/memory.h"
#include "qos/monitor.h"
#include "qos/signals.h"
#include "qos/status_server.h"
#include "qos/systemd.h"
#include "qos/text.h"

#define SHUTDOWN_SECONDS 20
/* This reloads a `serve` that has no admin socket: the demo, or one that is not root's. */
#define RELOAD_SIGNAL SIGUSR1
/* The loop wakes at least this often, to check that the metrics helper is alive. */
#define TICK_NS NS_PER_S
/* A snapshot is stale after this many refreshes, plus some slack for a busy node. */
#define MISSED_REFRESHES 3
#define SLACK_NS (5 * NS_PER_S)
/* A source's first read may take this long before the log warns of it. */
#define STARTUP_NS (15 * NS_PER_S)

struct serve_state {
	const struct settings *settings;
	struct settings_reader reader;
	struct stderr_log *log;
	struct monitor *monitor;
	struct exporter *exporter;	     /* NULL without --listen */
	struct status_server *status_server; /* NULL unless this is root's, on a live node */
	int signal_fd, monitor_fd;
	const struct snapshot *snapshot; /* the newest; NULL until the first */
	int64_t stale_ns;		 /* when that snapshot becomes stale */
	int64_t startup_end_ns;
	bool was_starting; /* whether the newest snapshot came before startup_end_ns */
	int64_t watchdog_interval_ns, watchdog_due_ns;
};

static enum source_state state_to_log(const struct source_status *source, bool is_starting)
{
	return !source || (is_starting && source_awaits_first_read(source)) ? SOURCE_OK
									    : source->state;
}

/* Logs each source of data whose state differs from that in the snapshot before. */
static void log_source_changes(struct serve_state *server, const struct snapshot *snapshot)
{
	bool is_starting = clock_now_ns(&system_clock) < server->startup_end_ns;

	for_each(source, snapshot->sources, snapshot->source_count) {
		const struct source_status *before =
			server->snapshot ? snapshot_source(server->snapshot, source->name) : NULL;

		if (state_to_log(source, is_starting) != state_to_log(before, server->was_starting))
			stderr_log_printf(server->log,
					  source->state == SOURCE_OK ? EVENT_INFO : EVENT_WARNING,
					  "source", "%s is %s%s%s", source->name,
					  enum_word(&source_state_names, source->state),
					  source->reason ? ": " : "",
					  source->reason ? source->reason : "");
	}
	server->was_starting = is_starting;
}

static void announce_ready(const struct serve_state *server, const struct snapshot *snapshot)
{
	if (server->exporter)
		stderr_log_printf(server->log, EVENT_INFO, "listening", "%s",
				  exporter_url(server->exporter));
	stderr_log_printf(server->log, EVENT_INFO, "ready",
			  "gputop-qos " VERSION ", pid %d, %zu GPU%s, governor %s", getpid(),
			  snapshot->gpu_count, text_plural(snapshot->gpu_count),
			  snapshot->governor ? snapshot->governor->policy : "off");
	sd_notify_send("READY=1");
}

static void handle_next_snapshot(struct serve_state *server)
{
	const struct snapshot *snapshot = monitor_next_snapshot(server->monitor);

	if (!snapshot)
		return;
	server->stale_ns = clock_now_ns(&system_clock) +
			   MISSED_REFRESHES * server->settings->refresh_ns + SLACK_NS;
	if (server->exporter)
		exporter_publish(server->exporter, snapshot, server->stale_ns);
	if (server->status_server)
		status_server_publish(server->status_server, snapshot, server->stale_ns);
	if (!server->snapshot)
		announce_ready(server, snapshot);
	log_source_changes(server, snapshot);
	for_each(event, snapshot->events, snapshot->event_count)
		stderr_log_event(server->log, event);
	snapshot_release(server->snapshot);
	server->snapshot = snapshot;
}

/*
 * Tells systemd that we are alive, but only while both the sampler and the control thread make
 * progress. If either hangs, systemd restarts us.
 */
static void feed_watchdog(struct serve_state *server)
{
	int64_t now_ns = clock_now_ns(&system_clock);

	if (now_ns < server->watchdog_due_ns)
		return;
	server->watchdog_due_ns = now_ns + server->watchdog_interval_ns;
	if (!server->snapshot || now_ns > server->stale_ns)
		return;
	const struct source_status *governor = snapshot_source(server->snapshot, ADMIN_SOURCE);

	if (!governor || governor->state == SOURCE_OK)
		sd_notify_send("WATCHDOG=1");
}

/* Returns the number of a pending signal that ends `serve`, or 0. */
static int handle_signal(struct serve_state *server)
{
	struct signalfd_siginfo received;

	if (!signals_read(server->signal_fd, &received))
		return 0;
	if (received.ssi_signo != RELOAD_SIGNAL)
		return (int)received.ssi_signo;
	monitor_reload(server->monitor,
		       received.ssi_uid ? strbuf_format("uid %u", received.ssi_uid).text : "root");
	return 0;
}

/* Runs the main loop, and returns the number of the signal that ended it. */
static int serve_until_signal(struct serve_state *server)
{
	struct error exporter_error, status_error;
	int stop_signal;

	server->startup_end_ns = clock_now_ns(&system_clock) + STARTUP_NS;
	server->monitor_fd = monitor_start(server->monitor);
	server->watchdog_interval_ns = sd_notify_watchdog_interval_ns();
	server->watchdog_due_ns = server->watchdog_interval_ns == TIME_NEVER ? TIME_NEVER : 0;
	while (!(stop_signal = handle_signal(server))) {
		struct pollfd fds[] = {
			{ .fd = server->signal_fd, .events = POLLIN, .revents = 0 },
			{ .fd = server->monitor_fd, .events = POLLIN, .revents = 0 }
		};
		int64_t due_ns =
			MIN(server->watchdog_due_ns, clock_now_ns(&system_clock) + TICK_NS);

		poll(fds, ARRAY_SIZE(fds), clock_timeout_ms(&system_clock, due_ns));
		handle_next_snapshot(server);
		feed_watchdog(server);
		if (server->exporter && !exporter_supervise(server->exporter, &exporter_error))
			stderr_log_printf(server->log, EVENT_WARNING, "metrics",
					  "%s; starting it again", exporter_error.text);
		if (server->status_server &&
		    !status_server_check(server->status_server, &status_error))
			stderr_log_printf(server->log, EVENT_WARNING, "status", "%s",
					  status_error.text);
	}
	return stop_signal;
}

/* Only the `serve` that has the node's lock may take the socket. */
static bool open_status_server(struct serve_state *server, struct error *error)
{
	const struct settings *settings = server->settings;

	if (!monitor_has_governor_lock(server->monitor))
		return true;
	server->status_server =
		status_server_open(STATUS_SOCKET_PATH, settings->status_group, error);
	return server->status_server != NULL;
}

/*
 * The monitor opens before the exporter, so that a second `serve` reports which process already
 * runs, and not that the port is busy.
 */
static bool open_parts(struct serve_state *server, struct error *error)
{
	const struct settings *settings = server->settings;

	server->log = stderr_log_open(STDERR_FILENO, settings->demo, error);
	if (server->log)
		server->monitor =
			monitor_open_serve(settings, &server->reader, &system_clock, error);
	if (server->monitor && settings->listen)
		server->exporter = exporter_open(settings->listen, error);
	return server->monitor && (server->exporter || !settings->listen) &&
	       open_status_server(server, error);
}

static void log_event(void *log, const struct event *event)
{
	stderr_log_event(log, event);
}

/* The log closes last, because closing the monitor raises events, such as the governor's summary.
 */
static void close_parts(struct serve_state *server)
{
	status_server_close(server->status_server);
	if (server->monitor)
		monitor_close_with_events(server->monitor, log_event, server->log);
	exporter_close(server->exporter);
	snapshot_release(server->snapshot);
	if (server->log)
		stderr_log_close(server->log);
	close(server->signal_fd);
}

static int run_serve(const struct invocation *invocation, struct error *error)
{
	struct serve_state server = {
		.settings = invocation->settings,
		.reader = reread_make_reader(invocation->arguments, invocation->settings),
	};

	server.signal_fd = signals_open_stop_fd(RELOAD_SIGNAL);
	if (server.signal_fd < 0) {
		error_set(error, STATUS_FAILED, "cannot watch signals: %s", strerror(errno));
		return STATUS_FAILED;
	}
	bool is_open = open_parts(&server, error);

	if (is_open) {
		int signal_number = serve_until_signal(&server);

		stderr_log_printf(server.log, EVENT_INFO, "stopping",
				  "%s; the governor's holds end now", strsignal(signal_number));
		sd_notify_send("STOPPING=1");
	}
	/*
	 * SIGALRM kills us if the shutdown hangs. The holders then notice that we have gone, and
	 * resume the jobs.
	 */
	alarm(SHUTDOWN_SECONDS);
	close_parts(&server);
	return is_open ? STATUS_DONE : (int)error->status;
}

const struct command serve_command = {
	.name = "serve",
	.usage = "[--listen ADDRESS:PORT] [--dry-run]",
	.summary = "Run the governor, the gate, /metrics and a recording, without a screen.",
	.examples = {
		{ "serve --offline 'job:slurm:*' --latency http://localhost:8000/metrics",
		  "Hold Slurm's jobs whenever that service needs their GPUs." },
		{ "serve --dry-run",
		  "Follow /etc/gputop-qos.conf, but only log what would be held." },
		{ "serve --listen :9840 --status-group serving",
		  "Let Prometheus scrape it, and let that group watch without root." },
	},
	.options = "online offline latency latency-regex latency-metric latency-token-file latency-ca-file slo window release-on grace governor linger min-run govern-rdma gate-group gate-socket mqds delay record record-limit demo config",
	.run = run_serve,
};
