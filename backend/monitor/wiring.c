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
static bool add(struct assembly *assembly, struct source *source)
{
	if (source)
		*ARRAY_PUSH(assembly->sources, assembly->source_count) = source;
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
static bool open_node(struct assembly *assembly, struct error *error)
{
	struct source_context *context = &assembly->context;

	if (!open_root(context, error))
		return false;
	if (context->mode == MONITOR_RESCUE) {
		add(assembly, roster_source_open(context));
	} else {
		if (!add(assembly, kfd_source_open(context, error)))
			return false;
		add(assembly, device_source_open(context));
		add(assembly, rdma_source_open(context));
	}
	add(assembly, identity_source_open(context));
	if (context->is_live)
		assembly->holders = holders_create(assembly->loop);
	return true;
}

static bool open_demo(struct assembly *assembly)
{
	assembly->demo = demo_new(assembly->loop, assembly->context.settings);
	assembly->context.settings = demo_settings(assembly->demo);
	assembly->holders = demo_holders_create(assembly->demo);
	return add(assembly, demo_source_open(assembly->demo));
}

static bool open_control(struct assembly *assembly, struct error *error)
{
	assembly->control = control_open(&assembly->context, assembly->loop, assembly->holders,
					 assembly->spans, error);
	return assembly->control && add(assembly, control_source_open(assembly->control));
}

static bool open_governor(struct assembly *assembly, struct error *error)
{
	assembly->governor = governor_open(assembly->control, error);
	return assembly->governor && add(assembly, governor_source_open(assembly->governor));
}

static bool open_steering(struct assembly *assembly, struct error *error)
{
	assembly->steering =
		steering_open(&assembly->context, assembly->loop, assembly->governor, error);
	if (assembly->steering)
		control_watch_resumes(assembly->control, steering_note_resume, assembly->steering);
	return assembly->steering != NULL;
}

/* After control, which records the spans. */
static bool open_latency(struct assembly *assembly, struct error *error)
{
	if (assembly->context.mode == MONITOR_ACT || assembly->context.mode == MONITOR_RESCUE)
		return true;
	assembly->latency = latency_open(&assembly->context, assembly->spans, error);
	if (assembly->latency)
		latency_connect(assembly->latency, assembly->control, assembly->governor);
	if (assembly->latency && assembly->demo)
		demo_service_start(assembly->demo, assembly->governor, assembly->latency);
	return assembly->latency && add(assembly, latency_source(assembly->latency));
}

/* After all that describes a process. */
static bool open_changes(struct assembly *assembly)
{
	return assembly->context.mode == MONITOR_ACT || assembly->context.mode == MONITOR_RESCUE ||
	       add(assembly, changes_source_open(assembly->context.events));
}

static bool open_recorder(struct assembly *assembly, struct error *error)
{
	const struct source_context *context = &assembly->context;

	if (!context->settings->record || context->mode == MONITOR_ACT ||
	    context->mode == MONITOR_RESCUE)
		return true;
	/* A capture does not belong in this node's recording. */
	if (context->settings->root && context->settings->record_is_configured)
		return true;
	assembly->recorder = recorder_open(context, error);
	return assembly->recorder && add(assembly, recorder_source(assembly->recorder));
}

static bool open_gate(struct assembly *assembly, struct error *error)
{
	struct gate_parts parts = { &assembly->context, assembly->loop, assembly->control,
				    assembly->governor, assembly->latency };

	return add(assembly, gate_source_open(parts, error));
}

bool assemble_open(struct assembly *assembly, struct error *error)
{
	assembly->context.root_fd = -1;
	assembly->loop = loop_new(assembly->context.clock);
	assembly->spans = spans_new();
	if (assembly->context.settings->demo ? !open_demo(assembly) : !open_node(assembly, error))
		return false;
	return open_control(assembly, error) && open_governor(assembly, error) &&
	       open_steering(assembly, error) && open_latency(assembly, error) &&
	       open_gate(assembly, error) && add(assembly, steering_source(assembly->steering)) &&
	       open_changes(assembly) && open_recorder(assembly, error) &&
	       (steering_is_following(assembly->steering) ||
		governor_start(assembly->governor, error));
}

void assemble_close(struct assembly *assembly)
{
	/* Scrapers have threads of their own, which would go on posting to the governor. */
	if (assembly->latency)
		latency_connect(assembly->latency, NULL, NULL);
	/* What is still posted points at the parts. */
	loop_flush(assembly->loop);
	if (assembly->demo)
		demo_service_stop(assembly->demo);
	while (assembly->source_count) {
		struct source *source = assembly->sources[--assembly->source_count];

		if (source->close)
			source->close(source);
	}
	free(assembly->sources);
	if (assembly->governor)
		governor_close(assembly->governor);
	if (assembly->control)
		control_close(assembly->control);
	if (assembly->holders)
		assembly->holders->ops->destroy(assembly->holders);
	if (assembly->steering)
		steering_close(assembly->steering);
	/* After the holds have ended: that is an event, and must not wait for a disk. */
	if (assembly->recorder)
		recorder_close(assembly->recorder);
	if (assembly->demo)
		demo_free(assembly->demo);
	spans_free(assembly->spans);
	loop_free(assembly->loop);
	files_close(&assembly->context.root_fd);
}

void assemble_observe(struct assembly *assembly, const struct snapshot *snapshot)
{
	control_observe(assembly->control, snapshot);
	governor_observe(assembly->governor);
	steering_observe(assembly->steering, snapshot);
}

void assemble_act(struct assembly *assembly, const struct action *action)
{
	if (action->kind == ACTION_GOVERNOR_ON || action->kind == ACTION_GOVERNOR_OFF)
		steering_act(assembly->steering, action);
	else if (action->kind == ACTION_ADD_LATENCY)
		latency_add(assembly->latency, action->text);
	else
		control_act(assembly->control, action);
}
