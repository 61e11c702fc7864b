#include "monitor/wiring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "control/actions/control.h"
#include "control/admin/admin.h"
#include "control/gate/gate.h"
#include "control/governor/governor.h"
#include "export/recording/recorder.h"
#include "latency/latency.h"
#include "monitor/demo/demo.h"
#include "node/changes/changes.h"
#include "node/kfd/kfd_source.h"
#include "node/process/identity.h"
#include "node/process/pid_list.h"
#include "node/rdma/rdma_source.h"
#include "node/sensors/sensors_source.h"
#include "qos/memory.h"

/* Returns false for a source that failed to open. */
static bool add(struct wiring *wiring, struct source *source)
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
		return error_set(error, STATUS_FAILED,
				 "cannot open %s: %s; --root takes a folder that holds sys/", root,
				 strerror(errno));
	return true;
}

/* The kernel's side: KFD, sensors, identities and RDMA. */
static bool open_node(struct wiring *wiring, struct error *error)
{
	struct source_context *context = &wiring->context;

	if (!open_root(context, error))
		return false;
	if (context->mode == MONITOR_RESCUE) {
		add(wiring, pid_list_source_open(context));
	} else {
		if (!add(wiring, kfd_source_open(context, error)))
			return false;
		add(wiring, sensors_source_open(context));
		add(wiring, rdma_source_open(context));
	}
	add(wiring, identity_source_open(context));
	if (context->is_live)
		wiring->holders = holders_create(wiring->loop);
	return true;
}

static bool open_demo(struct wiring *wiring)
{
	wiring->demo = demo_new(wiring->loop, wiring->context.settings);
	wiring->context.settings = demo_settings(wiring->demo);
	wiring->holders = demo_holders_create(wiring->demo);
	return add(wiring, demo_source_open(wiring->demo));
}

static bool open_control(struct wiring *wiring, struct error *error)
{
	wiring->control = control_open(&wiring->context, wiring->loop, wiring->holders,
				       wiring->hold_history, error);
	return wiring->control && add(wiring, annotate_source_open(wiring->control));
}

static bool open_governor(struct wiring *wiring, struct error *error)
{
	wiring->governor = governor_open(wiring->control, error);
	return wiring->governor && add(wiring, governor_source_open(wiring->governor));
}

static bool open_steering(struct wiring *wiring, struct error *error)
{
	wiring->admin = admin_open(&wiring->context, wiring->loop, wiring->governor, error);
	if (wiring->admin)
		control_watch_resumes(wiring->control, admin_note_resume, wiring->admin);
	return wiring->admin != NULL;
}

/* After control, which records the spans. */
static bool open_latency(struct wiring *wiring, struct error *error)
{
	if (wiring->context.mode == MONITOR_ACT || wiring->context.mode == MONITOR_RESCUE)
		return true;
	wiring->latency = latency_open(&wiring->context, wiring->hold_history, error);
	if (wiring->latency)
		latency_connect(wiring->latency, wiring->control, wiring->governor);
	if (wiring->latency && wiring->demo)
		demo_service_start(wiring->demo, wiring->governor, wiring->latency);
	return wiring->latency && add(wiring, latency_source(wiring->latency));
}

/* After all that describes a process. */
static bool open_changes(struct wiring *wiring)
{
	return wiring->context.mode == MONITOR_ACT || wiring->context.mode == MONITOR_RESCUE ||
	       add(wiring, changes_source_open(wiring->context.events));
}

static bool open_recorder(struct wiring *wiring, struct error *error)
{
	const struct source_context *context = &wiring->context;

	if (!context->settings->record || context->mode == MONITOR_ACT ||
	    context->mode == MONITOR_RESCUE)
		return true;
	/* A capture does not belong in this node's recording. */
	if (context->settings->root && context->settings->record_is_configured)
		return true;
	wiring->recorder = recorder_open(context, error);
	return wiring->recorder && add(wiring, recorder_source(wiring->recorder));
}

static bool open_gate(struct wiring *wiring, struct error *error)
{
	struct gate_parts parts = { &wiring->context, wiring->loop, wiring->control,
				    wiring->governor, wiring->latency };

	return add(wiring, gate_source_open(parts, error));
}

bool wiring_open(struct wiring *wiring, struct error *error)
{
	wiring->context.root_fd = -1;
	wiring->loop = loop_new(wiring->context.clock);
	wiring->hold_history = hold_history_new();
	if (wiring->context.settings->demo ? !open_demo(wiring) : !open_node(wiring, error))
		return false;
	return open_control(wiring, error) && open_governor(wiring, error) &&
	       open_steering(wiring, error) && open_latency(wiring, error) &&
	       open_gate(wiring, error) && add(wiring, admin_source(wiring->admin)) &&
	       open_changes(wiring) && open_recorder(wiring, error) &&
	       (admin_is_following(wiring->admin) || governor_start(wiring->governor, error));
}

void wiring_close(struct wiring *wiring)
{
	/* Scrapers have threads of their own, which would go on posting to the governor. */
	if (wiring->latency)
		latency_connect(wiring->latency, NULL, NULL);
	/* What is still posted points at the parts. */
	loop_flush(wiring->loop);
	if (wiring->demo)
		demo_service_stop(wiring->demo);
	while (wiring->source_count) {
		struct source *source = wiring->sources[--wiring->source_count];

		if (source->close)
			source->close(source);
	}
	free(wiring->sources);
	if (wiring->governor)
		governor_close(wiring->governor);
	if (wiring->control)
		control_close(wiring->control);
	if (wiring->holders)
		wiring->holders->ops->destroy(wiring->holders);
	if (wiring->admin)
		admin_close(wiring->admin);
	/* After the holds have ended: that is an event, and must not wait for a disk. */
	if (wiring->recorder)
		recorder_close(wiring->recorder);
	if (wiring->demo)
		demo_free(wiring->demo);
	hold_history_free(wiring->hold_history);
	loop_free(wiring->loop);
	files_close(&wiring->context.root_fd);
}

void wiring_observe(struct wiring *wiring, const struct snapshot *snapshot)
{
	control_observe(wiring->control, snapshot);
	governor_observe(wiring->governor);
	admin_observe(wiring->admin, snapshot);
}

void wiring_act(struct wiring *wiring, const struct action *action)
{
	if (action->kind == ACTION_GOVERNOR_ON || action->kind == ACTION_GOVERNOR_OFF)
		admin_act(wiring->admin, action);
	else if (action->kind == ACTION_ADD_LATENCY)
		latency_add_input(wiring->latency, action->text);
	else
		control_act(wiring->control, action);
}
