#include "control/gate/gate.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/async_read.h"
#include "control/admin/governor_lock.h"
#include "control/gate/clients.h"
#include "control/gate/gate_socket.h"
#include "control/governor/governor.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "snapshot/events.h"

#define SOURCE_NAME "gate"
#define UPKEEP_NS NS_PER_S
#define ACCEPT_PAUSE_NS NS_PER_S

/* What the "gate-upkeep" thread looks up each second, so that the control thread uses no file. */
struct upkeep_check {
	struct gate_socket listener; /* a copy, whose descriptors are not used */
	bool looks_for_owner;
	bool is_reachable;
	pid_t owner; /* of the governor lock, or 0 */
};

/* What the snapshot's source "gate" shows, apart from the counters. */
struct gate_status {
	bool is_open;
	struct error trouble; /* why it cannot listen; without text while it does */
};

struct gate {
	struct source source;
	struct gate_parts parts;
	struct governor_watcher watcher;
	struct loop_timer upkeep;
	struct async_read check; /* its state is a struct upkeep_check */
	struct gate_socket listener;
	struct requests *requests;
	struct gate_clients *clients; /* NULL while the gate is closed */
	struct client_counts counts;
	bool is_permanent;   /* it stays open while the governor is off */
	pid_t earlier_owner; /* a governor that was there before us, and uses another socket */

	struct gate_status status; /* the control thread's */
	_Atomic(struct gate_status *)
		offered_status;		 /* a copy on its way to the sampler, or NULL */
	struct gate_status shown_status; /* the sampler's */
};

static void publish_status(struct gate *gate, bool is_open, const struct error *trouble)
{
	struct gate_status *copy = memory_alloc(1, sizeof(*copy));

	*copy = gate->status = (struct gate_status){ is_open, *trouble };
	free(atomic_exchange(&gate->offered_status, copy));
}

static void accept_clients(void *context)
{
	struct gate *gate = context;

	if (!clients_accept(gate->clients, gate->listener.fd))
		loop_pause_watch(gate->parts.loop, gate->listener.fd, ACCEPT_PAUSE_NS);
}

static void stop_listening(struct gate *gate)
{
	if (gate->listener.fd >= 0)
		loop_unwatch(gate->parts.loop, gate->listener.fd);
	gate_socket_close(&gate->listener);
}

static bool start_listening(struct gate *gate, struct error *error)
{
	if (!gate->clients)
		gate->clients = clients_new(&gate->parts, gate->requests, &gate->counts);
	if (!gate->clients)
		return error_set(error, STATUS_FAILED,
				 "cannot open the gate: %s; raise the limit on open files",
				 strerror(errno));
	if (!gate_socket_open(&gate->listener, error))
		return false;
	events_add(gate->parts.context->events, EVENT_INFO, SOURCE_NAME, 0,
		   "the gate listens on %s", gate->listener.address.sun_path);
	return true;
}

/* Stops listening, and drops every client. */
static void close_gate(struct gate *gate)
{
	loop_arm(gate->parts.loop, &gate->upkeep, TIME_NEVER);
	stop_listening(gate);
	if (gate->clients)
		clients_free(gate->clients);
	gate->clients = NULL;
	publish_status(gate, false, &(struct error){ 0 });
}

/*
 * A console leaves the gate to a program that has become the node's governor. So does a daemon that
 * has lost the governor lock, and has therefore turned its own governor off.
 */
static bool may_hand_over(const struct gate *gate)
{
	return gate->parts.context->is_live &&
	       (gate->parts.context->flags.is_interactive || !governor_is_on(gate->parts.governor));
}

static bool is_new_owner(const struct gate *gate, pid_t owner)
{
	return owner && owner != getpid() && owner != gate->earlier_owner;
}

/* Clients that stayed with a console would hide their requests from the node's governor. */
static bool hand_over_to_new_owner(struct gate *gate)
{
	if (!may_hand_over(gate))
		return false;
	struct governor_owner owner = governor_lock_find_owner();

	if (!is_new_owner(gate, owner.pid))
		return false;
	events_add(gate->parts.context->events, EVENT_INFO, SOURCE_NAME, 0,
		   "the gate is left to %s", owner.title);
	gate->is_permanent = false;
	close_gate(gate);
	return true;
}

/*
 * Opens the socket unless it is in order. This also recovers after its file was removed, or after
 * another program that listened there has left. It is the one place where the control thread uses
 * the file system, which it does only while no client can connect.
 */
static void ensure_listening(struct gate *gate)
{
	struct loop *loop = gate->parts.loop;
	struct error trouble = { 0 };

	if (hand_over_to_new_owner(gate))
		return;
	if (gate->listener.fd >= 0 && !gate_socket_is_reachable(&gate->listener))
		stop_listening(gate);
	if (gate->listener.fd >= 0 || start_listening(gate, &trouble))
		loop_watch(loop, gate->listener.fd, POLLIN, accept_clients, gate);
	else if (!text_equal(trouble.text, gate->status.trouble.text))
		events_add(gate->parts.context->events, EVENT_WARNING, SOURCE_NAME, 0, "%s",
			   trouble.text);
	publish_status(gate, true, &trouble);
	loop_arm(loop, &gate->upkeep, loop_now_ns(loop) + UPKEEP_NS);
}

/* This runs on the worker. */
static void run_check(void *state)
{
	struct upkeep_check *check = state;

	check->is_reachable = gate_socket_is_reachable(&check->listener);
	check->owner = check->looks_for_owner ? governor_lock_find_owner().pid : 0;
}

/* The result may be about an earlier socket, so ensure_listening() looks again before it acts. */
static void collect_check(void *owner)
{
	struct gate *gate = owner;
	const struct upkeep_check *check = gate->check.state;

	if (gate->status.is_open && (!check->is_reachable || is_new_owner(gate, check->owner)))
		ensure_listening(gate);
}

/* Runs each second while the gate is open: checks the peers' roles, and the socket's file. */
static void run_upkeep(void *context)
{
	struct gate *gate = context;
	struct upkeep_check *check = gate->check.state;
	int64_t now_ns = loop_now_ns(gate->parts.loop);

	loop_arm(gate->parts.loop, &gate->upkeep, now_ns + UPKEEP_NS);
	if (gate->clients)
		clients_recheck_roles(gate->clients);
	if (gate->listener.fd < 0) {
		ensure_listening(gate);
	} else if (!gate->check.is_running) {
		*check = (struct upkeep_check){ gate->listener,
						.looks_for_owner = may_hand_over(gate) };
		async_read_begin(&gate->check, now_ns, 0);
	}
}

/* The governor has other signals, so a gate that cannot open does not keep it off. */
static bool on_governor_start(void *context, struct error *error)
{
	(void)error;
	ensure_listening(context);
	return true;
}

static void on_governor_stop(void *context)
{
	struct gate *gate = context;

	if (!gate->is_permanent)
		close_gate(gate);
}

static void append_count(struct strbuf *text, size_t count, const char *noun, const char *rest)
{
	if (count)
		strbuf_append(text, ", %zu %s%s %s", count, noun, text_plural(count), rest);
}

static struct strbuf format_counts(const struct gate *gate)
{
	const struct request_counts *requests = requests_counts(gate->requests);
	size_t connected = gate->counts.connected, in_flight = requests->in_flight;
	struct strbuf text = strbuf_format("%zu client%s, %zu in flight", connected,
					   text_plural(connected), in_flight);

	append_count(&text, requests->lapsed, "request", "lapsed");
	append_count(&text, gate->counts.malformed_lines, "line", "not understood");
	append_count(&text, gate->counts.ignored_lines, "line", "ignored");
	append_count(&text, gate->counts.refused, "connection", "refused");
	return text;
}

/* This runs on the sampler, which shares only atomic variables with the control thread. */
static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct gate *gate = CONTAINER_OF(source, struct gate, source);
	struct gate_status *newer = atomic_exchange(&gate->offered_status, NULL);

	(void)request;
	if (newer)
		gate->shown_status = *newer;
	free(newer);
	if (gate->shown_status.trouble.text[0])
		draft_set_source(draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 gate->shown_status.trouble.text);
	else if (gate->shown_status.is_open)
		draft_set_source(draft, SOURCE_NAME, SOURCE_OK, known_int(0),
				 format_counts(gate).text);
}

static void close_source(struct source *source)
{
	struct gate *gate = CONTAINER_OF(source, struct gate, source);

	close_gate(gate);
	if (gate->requests)
		requests_free(gate->requests);
	async_read_close(&gate->check);
	free(gate->offered_status);
	free(gate);
}

/* Only a program that could govern the node may use the node's default socket. */
static bool may_listen(const struct source_context *context)
{
	const struct settings *settings = context->settings;

	if (!context->flags.serves_gate)
		return false;
	if (settings->gate_socket)
		return context->is_live || settings->demo;
	return context->is_live &&
	       (context->flags.owns_governor || (!settings->readonly && geteuid() == 0));
}

/*
 * Opens the gate at start-up, to stay open while the governor is off. It fails only if a
 * --gate-socket was given and cannot be used. After other failures the upkeep tries again.
 */
static bool open_permanently(struct gate *gate, struct error *error)
{
	const struct source_context *context = gate->parts.context;
	struct error trouble = { 0 };
	bool is_open = start_listening(gate, &trouble);
	bool is_taken = !is_open && trouble.status == STATUS_REFUSED;

	/* A console that waited for the socket would take it from a serve that restarts. */
	if (is_taken && context->flags.is_interactive) {
		events_add(context->events, EVENT_INFO, SOURCE_NAME, 0,
			   "the gate is left to the program that listens on %s",
			   gate->listener.address.sun_path);
		close_gate(gate);
		return true;
	}
	if (!is_open && !is_taken && context->settings->gate_socket) {
		*error = trouble;
		return false;
	}
	if (context->is_live && context->settings->gate_socket)
		gate->earlier_owner = governor_lock_find_owner().pid;
	gate->is_permanent = true;
	ensure_listening(gate);
	return true;
}

static bool set_up_gate(struct gate *gate, struct error *error)
{
	const struct gate_parts *parts = &gate->parts;
	const struct settings *settings = parts->context->settings;

	if (!gate_socket_init(&gate->listener, settings->gate_socket, settings->gate_group, error))
		return false;
	gate->requests = requests_new(parts->loop, parts->governor, parts->latency, GATE_SOURCE);
	if ((parts->context->flags.owns_governor || settings->gate_group ||
	     settings->gate_socket) &&
	    !open_permanently(gate, error))
		return false;
	governor_watch(parts->governor, &gate->watcher);
	return true;
}

struct source *gate_source_open(struct gate_parts parts, struct error *error)
{
	static const struct async_read_ops ops = {
		.thread_name = "gate-upkeep",
		.run = run_check,
		.collect = collect_check,
		.release = free,
	};
	struct gate *gate = memory_alloc(1, sizeof(*gate));

	*gate = (struct gate){
		.source = { fill_snapshot, close_source },
		.parts = parts,
		.watcher = { .starting = on_governor_start,
			     .stopped = on_governor_stop,
			     .context = gate },
		.upkeep = { .handle = run_upkeep, .context = gate },
		.listener = { .fd = -1, .file_fd = -1 },
	};
	async_read_init(&gate->check, &ops, memory_alloc(1, sizeof(struct upkeep_check)), gate);
	async_read_collect_on_loop(&gate->check, parts.loop);
	if (!may_listen(parts.context) || set_up_gate(gate, error))
		return &gate->source;
	close_source(&gate->source);
	return NULL;
}
