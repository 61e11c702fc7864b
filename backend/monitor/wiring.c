#include "monitor/wiring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "control/actions/annotate.h"
#include "control/actions/control.h"
#include "control/admin/admin.h"
#include "control/gate/gate.h"
#include "control/governor/governor.h"
#include "control/services/services.h"
#include "export/history/history_writer.h"
#include "export/recording/recorder.h"
#include "latency/latency.h"
#include "latency/verdict/verdict_events.h"
#include "monitor/demo/demo.h"
#include "monitor/reload.h"
#include "monitor/run_settings.h"
#include "monitor/serve_view.h"
#include "node/changes/changes.h"
#include "node/faults/faults_source.h"
#include "node/kfd/kfd_source.h"
#include "node/process/identity.h"
#include "node/process/pid_list.h"
#include "node/rdma/rdma_source.h"
#include "node/sensors/sensors_source.h"
#include "node/work/work_source.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* A program that samples all the time shows a slow source as stale, rather than wait for it. */
#define BACKGROUND_TIMEOUT_NS (100 * NS_PER_MS)
/* This is longer than the 9 s for which a failing preemption can hold the driver's locks. */
#define REPORT_TIMEOUT_NS (12 * NS_PER_S)
#define ACT_TIMEOUT_NS (2 * NS_PER_S)
/* A resume needs only the pids, so it hardly waits for the names of the processes. */
#define RESCUE_TIMEOUT_NS (500 * NS_PER_MS)

/* Everything that depends on the mode. Other folders see only the flags. */
struct mode_profile {
	struct run_flags flags;
	int64_t source_timeout_ns;
	bool only_acts;	      /* there are no latency inputs, change events or recording */
	bool only_lists_pids; /* KFD, the sensors and RDMA are not read, since a read can hang */
	bool skips_identity;  /* names, users and jobs are not looked up, since that can hang too */
	bool records_by_default;
};

static const struct mode_profile profiles[] = {
	[MONITOR_CONSOLE] = {
		.flags = { .is_interactive = true, .publishes_roles = true,
			   .follows_governor = true, .serves_gate = true },
		.source_timeout_ns = BACKGROUND_TIMEOUT_NS,
	},
	[MONITOR_SERVE] = {
		.flags = { .publishes_roles = true, .owns_governor = true, .serves_gate = true,
			   .retries_recording = true },
		.source_timeout_ns = BACKGROUND_TIMEOUT_NS,
		.records_by_default = true,
	},
	[MONITOR_REPORT] = {
		.flags = { .is_report = true, .follows_governor = true },
		.source_timeout_ns = REPORT_TIMEOUT_NS,
	},
	[MONITOR_ACT] = {
		.flags = { .skips_measurements = true },
		.source_timeout_ns = ACT_TIMEOUT_NS,
		.only_acts = true,
	},
	[MONITOR_RESCUE] = {
		.flags = { .skips_measurements = true, .ignores_roles = true },
		.source_timeout_ns = RESCUE_TIMEOUT_NS,
		.only_acts = true,
		.only_lists_pids = true,
	},
	[MONITOR_PANIC] = {
		.flags = { .skips_measurements = true, .ignores_roles = true },
		.source_timeout_ns = RESCUE_TIMEOUT_NS,
		.only_acts = true,
		.only_lists_pids = true,
		.skips_identity = true,
	},
};

/* Appends @source to the sampling order. Returns false if it is NULL because it failed to open. */
static bool add_source(struct wiring *wiring, struct source *source)
{
	if (source)
		*ARRAY_PUSH(wiring->sources, wiring->source_count) = source;
	return source != NULL;
}

static bool open_root(struct source_context *context, struct error *error)
{
	const char *root = context->settings->root ? context->settings->root : "/";

	context->is_live = !context->settings->root;
	context->root_fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (context->root_fd < 0)
		return error_set(error, STATUS_FAILED, "cannot open %s: %s; %s", root,
				 strerror(errno),
				 errno == EMFILE ? "raise the limit with `ulimit -n`"
						 : "--root takes a folder that holds sys/");
	return true;
}

/* Opens the sources that read the kernel's files, and on a live node the real holders. */
static bool open_node(struct wiring *wiring, struct error *error)
{
	struct source_context *context = &wiring->context;

	if (!open_root(context, error))
		return false;
	if (wiring->profile->only_lists_pids) {
		add_source(wiring, pid_list_source_open(context));
	} else {
		if (!add_source(wiring, kfd_source_open(context, error)))
			return false;
		add_source(wiring, sensors_source_open(context));
		add_source(wiring, rdma_source_open(context));
	}
	if (!wiring->profile->skips_identity)
		add_source(wiring, identity_source_open(context));
	if (context->is_live && !wiring->profile->only_acts)
		add_source(wiring, faults_source_open(context));
	if (context->is_live)
		wiring->holders = holders_create(wiring->loop);
	return true;
}

static bool open_demo(struct wiring *wiring)
{
	wiring->demo = demo_new(wiring->loop, wiring->context.settings);
	wiring->holders = demo_holders_create(wiring->demo);
	return add_source(wiring, demo_source_open(wiring->demo));
}

static bool open_control(struct wiring *wiring, struct error *error)
{
	wiring->control = control_open(&wiring->context, wiring->loop, wiring->holders,
				       wiring->hold_history, error);
	return wiring->control && add_source(wiring, annotate_source_open(wiring->control));
}

/* This source follows control's, since a held process has no demand. */
static bool open_work(struct wiring *wiring)
{
	const struct source_context *context = &wiring->context;

	return !context->is_live || context->flags.skips_measurements ||
	       add_source(wiring, work_source_open(context));
}

static bool open_governor(struct wiring *wiring, struct error *error)
{
	wiring->governor = governor_open(wiring->control, error);
	return wiring->governor != NULL;
}

/* A command that only holds or resumes looks for no services, so no section can stand in its way.
 */
static bool open_services(struct wiring *wiring, struct error *error)
{
	const struct source_context *context = &wiring->context;
	struct service_config *config = service_config_new(
		wiring->profile->only_acts ? &(struct settings){ 0 } : context->settings,
		context->is_live ? context->root_fd : -1, error);

	if (config)
		wiring->services = services_new(config);
	return config != NULL;
}

static bool open_admin(struct wiring *wiring, struct error *error)
{
	wiring->admin = admin_open(&wiring->context, wiring->loop, wiring->governor, error);
	if (wiring->admin)
		control_watch_resumes(wiring->control, admin_note_resume, wiring->admin);
	return wiring->admin != NULL;
}

static void report_scrape(void *context, const char *source, struct opt_int in_flight,
			  struct opt_real tokens, enum gauge_refresh refresh)
{
	const struct wiring *wiring = context;

	governor_report_scrape(wiring->governor, source,
			       (struct scrape_counts){ in_flight, tokens, refresh });
}

static int64_t get_scrape_interval_ns(void *context, const char *source)
{
	const struct wiring *wiring = context;

	return governor_scrape_interval_ns(wiring->governor, source);
}

/* Control has given @draft its roles already, so they are decided again with the new servers. */
static void mark_servers_online(void *context, const char *source, const struct process_id *servers,
				size_t count, struct snapshot *draft)
{
	const struct wiring *wiring = context;

	roles_infer(control_roles(wiring->control), source, servers, count);
	roles_assign(control_roles(wiring->control), draft);
	services_set_servers(wiring->services, source, servers, count);
}

static void find_services(void *context, const struct input_name *inputs, size_t count,
			  struct snapshot *draft)
{
	services_find(((const struct wiring *)context)->services, inputs, count, draft);
}

static void set_latency_listener(struct wiring *wiring)
{
	struct latency_listener listener = {
		.context = wiring,
		.scraped = report_scrape,
		.wanted_interval_ns = get_scrape_interval_ns,
		.servers_found = mark_servers_online,
		.find_services = find_services,
	};

	latency_set_listener(wiring->latency, &listener);
}

/* This source follows control's, which records when offline work was held. */
static bool open_latency(struct wiring *wiring, struct error *error)
{
	if (wiring->profile->only_acts)
		return true;
	wiring->latency = latency_open(&wiring->context, wiring->hold_history, error);
	if (wiring->latency)
		set_latency_listener(wiring);
	if (wiring->latency && wiring->demo)
		demo_service_start(wiring->demo, wiring->governor, wiring->latency,
				   wiring->services);
	return wiring->latency && add_source(wiring, latency_source(wiring->latency)) &&
	       add_source(wiring, services_slo_source(wiring->services));
}

/* This source compares whole snapshots, so it follows all that describe a process. */
static bool open_changes(struct wiring *wiring)
{
	return wiring->profile->only_acts ||
	       add_source(wiring,
			  changes_source_open(wiring->context.events, wiring->context.root_fd));
}

static bool open_recorder(struct wiring *wiring, struct error *error)
{
	const struct source_context *context = &wiring->context;

	if (!context->settings->record || wiring->profile->only_acts)
		return true;
	/* A capture does not belong in this node's recording. */
	if (context->settings->root && context->settings->record_is_configured)
		return true;
	wiring->recorder = recorder_open(context, error);
	return wiring->recorder && add_source(wiring, recorder_source(wiring->recorder));
}

static bool open_history(struct wiring *wiring)
{
	if (!wiring->context.settings->history)
		return true;
	wiring->history = history_writer_open(&wiring->context);
	return add_source(wiring, history_writer_source(wiring->history));
}

/* The admin source adds the verdicts of `serve` to our own, so the events come after it. */
static bool open_verdicts_and_admin(struct wiring *wiring)
{
	if (wiring->latency)
		add_source(wiring, latency_open_verdicts(wiring->latency));
	return add_source(wiring, admin_source(wiring->admin)) &&
	       add_source(wiring, verdict_events_source_open(wiring->context.events));
}

static bool open_gate(struct wiring *wiring, struct error *error)
{
	struct gate_parts parts = { &wiring->context, wiring->loop,    wiring->control,
				    wiring->governor, wiring->latency, wiring->services };

	return add_source(wiring, gate_source_open(parts, error));
}

static bool open_serve_view(struct wiring *wiring)
{
	const struct source_context *context = &wiring->context;

	if (context->is_live && context->flags.follows_governor && geteuid() != 0)
		wiring->serve_view = serve_view_open(context, latency_source(wiring->latency));
	return true;
}

bool wiring_open(struct wiring *wiring, const struct settings *settings, enum monitor_mode mode,
		 const struct clock *clock, struct events *events, struct error *error)
{
	const struct mode_profile *profile = &profiles[mode];

	*wiring = (struct wiring){
		.profile = profile,
		.context = { .clock = clock,
			     .flags = profile->flags,
			     .root_fd = -1,
			     .events = events },
		.loop = loop_new(clock),
		.hold_history = hold_history_new(),
	};
	wiring->context.settings = run_settings_make(
		settings, &profile->flags, profile->records_by_default, &wiring->settings_arena);
	if (wiring->context.settings->demo ? !open_demo(wiring) : !open_node(wiring, error))
		return false;
	return open_control(wiring, error) && open_work(wiring) && open_governor(wiring, error) &&
	       open_admin(wiring, error) && open_services(wiring, error) &&
	       open_latency(wiring, error) &&
	       add_source(wiring, governor_source_open(wiring->governor)) &&
	       open_gate(wiring, error) && open_verdicts_and_admin(wiring) &&
	       open_changes(wiring) && open_recorder(wiring, error) && open_history(wiring) &&
	       open_serve_view(wiring) &&
	       (admin_is_following(wiring->admin) || governor_start(wiring->governor, error));
}

void wiring_close(struct wiring *wiring, struct snapshot *last_events)
{
	/* Scrapers have threads of their own, which would go on posting to the governor. */
	if (wiring->latency)
		latency_set_listener(wiring->latency, NULL);
	/* Calls that are still posted to the loop point at the parts, so they run first. */
	loop_flush(wiring->loop);
	if (wiring->control)
		control_flush(wiring->control);
	if (wiring->demo)
		demo_service_stop(wiring->demo);
	if (wiring->serve_view)
		serve_view_close(wiring->serve_view);
	while (wiring->source_count) {
		struct source *source = wiring->sources[--wiring->source_count];

		if (source->close)
			source->close(source);
	}
	free(wiring->sources);
	if (wiring->services)
		services_free(wiring->services);
	if (wiring->governor)
		governor_close(wiring->governor);
	if (wiring->control)
		control_close(wiring->control);
	if (wiring->holders)
		wiring->holders->ops->destroy(wiring->holders);
	if (wiring->admin)
		admin_close(wiring->admin);
	if (wiring->reload)
		reload_close(wiring->reload);
	/* The events stay queued, since the recorder puts them into its last snapshot. */
	if (last_events)
		events_copy_to(wiring->context.events, last_events);
	if (wiring->history)
		history_writer_close(wiring->history);
	/* The recorder closes late: it records the end of the holds, and may wait for a disk. */
	if (wiring->recorder)
		recorder_close(wiring->recorder);
	if (wiring->demo)
		demo_free(wiring->demo);
	hold_history_free(wiring->hold_history);
	loop_free(wiring->loop);
	files_close(&wiring->context.root_fd);
	arena_clear(&wiring->settings_arena);
}

struct sample_request wiring_sample_request(const struct wiring *wiring)
{
	return (struct sample_request){ .now_ns = clock_now_ns(wiring->context.clock),
					.timeout_ns = wiring->profile->source_timeout_ns,
					.exports_kernels = wiring->context.settings->kernels };
}

static void set_host_name(const struct source_context *context, struct snapshot *draft)
{
	struct utsname system;

	if (context->is_live && uname(&system) == 0)
		draft->host = arena_text(draft->arena, system.nodename);
	else if (files_read(context->root_fd, system.nodename, sizeof(system.nodename),
			    "proc/sys/kernel/hostname") > 0)
		draft->host = arena_text(draft->arena, text_trim(system.nodename));
}

static void fill_draft(struct wiring *wiring, struct snapshot *draft,
		       const struct sample_request *request)
{
	if (wiring->serve_view && serve_view_fill(wiring->serve_view, draft, request))
		return;
	for_each(source, wiring->sources, wiring->source_count)
		(*source)->fill(*source, draft, request);
	if (wiring->serve_view)
		serve_view_mark_unknown(wiring->serve_view, draft);
}

const struct snapshot *wiring_sample(struct wiring *wiring, const struct sample_request *request,
				     bool moves_events)
{
	struct snapshot *draft = draft_new();

	if (wiring->reload)
		reload_begin_pass(wiring->reload);
	draft->time_ms = clock_wall_ms(wiring->context.clock);
	set_host_name(&wiring->context, draft);
	fill_draft(wiring, draft, request);
	if (moves_events)
		events_move_to(wiring->context.events, draft);
	control_observe(wiring->control, draft);
	if (wiring->reload)
		reload_end_pass(wiring->reload, draft);
	governor_observe(wiring->governor);
	admin_observe(wiring->admin, draft);
	if (wiring->reload)
		reload_reply(wiring->reload);
	return draft;
}
