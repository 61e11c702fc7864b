#include "control/gate/gate.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "control/admin/governor_lock.h"
#include "control/gate/clients.h"
#include "control/gate/gate_socket.h"
#include "control/governor/governor.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

#define SOURCE_NAME "gate"
#define UPKEEP_NS NS_PER_S

struct gate {
	struct source source;
	struct gate_parts parts;
	struct governor_watcher watcher;
	struct loop_timer upkeep;
	struct gate_socket listener;
	struct requests *requests;
	struct gate_clients *clients; /* NULL while the gate is shut */
	struct client_counts counts;
	bool is_standing; /* open whether the governor is on or not */
	pid_t neighbour;  /* a governor that was there first, and has another socket */

	pthread_mutex_t lock; /* the sampler reads what follows */
	bool is_shown;
	struct error trouble; /* without text while it listens */
};

static void show(struct gate *gate, bool is_shown, const struct error *trouble)
{
	pthread_mutex_lock(&gate->lock);
	gate->is_shown = is_shown;
	gate->trouble = *trouble;
	pthread_mutex_unlock(&gate->lock);
}

/* Without descriptors the socket would stay readable, so it rests until the next upkeep. */
static void accept_clients(void *context)
{
	struct gate *gate = context;

	if (!clients_accept(gate->clients, gate->listener.fd))
		loop_unwatch(gate->parts.loop, gate->listener.fd);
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

static void shut(struct gate *gate)
{
	loop_arm(gate->parts.loop, &gate->upkeep, TIME_NEVER);
	stop_listening(gate);
	if (gate->clients)
		clients_free(gate->clients);
	gate->clients = NULL;
	show(gate, false, &(struct error){ 0 });
}

/* Clients that stayed with a console would hide their requests from the node's governor. */
static bool give_way(struct gate *gate)
{
	const struct source_context *context = gate->parts.context;

	if (!context->is_live || !context->flags.is_interactive)
		return false;
	struct governor_owner owner = governor_lock_find_owner();

	if (!owner.pid || owner.pid == getpid() || owner.pid == gate->neighbour)
		return false;
	events_add(context->events, EVENT_INFO, SOURCE_NAME, 0, "the gate is left to %s",
		   owner.title);
	gate->is_standing = false;
	shut(gate);
	return true;
}

/* Listens, also after its file was removed or its rival has left. */
static void keep_up(void *context)
{
	struct gate *gate = context;
	struct loop *loop = gate->parts.loop;
	struct error trouble = { 0 };

	if (give_way(gate))
		return;
	if (gate->listener.fd >= 0 && !gate_socket_is_reachable(&gate->listener))
		stop_listening(gate);
	if (gate->listener.fd >= 0 || start_listening(gate, &trouble))
		loop_watch(loop, gate->listener.fd, POLLIN, accept_clients, gate);
	else if (!text_equal(trouble.text, gate->trouble.text))
		events_add(gate->parts.context->events, EVENT_WARNING, SOURCE_NAME, 0, "%s",
			   trouble.text);
	show(gate, true, &trouble);
	if (gate->clients)
		clients_review(gate->clients);
	loop_arm(loop, &gate->upkeep, loop_now_ns(loop) + UPKEEP_NS);
}

/* The governor has other signals, so a gate that cannot open does not keep it off. */
static bool follow_start(void *context, struct error *error)
{
	(void)error;
	keep_up(context);
	return true;
}

static void follow_stop(void *context)
{
	struct gate *gate = context;

	if (!gate->is_standing)
		shut(gate);
}

static void append_count(char *text, size_t size, size_t count, const char *noun, const char *rest)
{
	if (count)
		text_append(text, size, ", %zu %s%s %s", count, noun, text_plural(count), rest);
}

static char *describe(const struct gate *gate, char *text, size_t size)
{
	const struct request_counts *requests = requests_counts(gate->requests);
	size_t connected = gate->counts.connected, in_flight = requests->in_flight;

	text_format(text, size, "%zu client%s, %zu in flight", connected, text_plural(connected),
		    in_flight);
	append_count(text, size, requests->lapsed, "request", "lapsed");
	append_count(text, size, gate->counts.malformed_lines, "line", "not understood");
	append_count(text, size, gate->counts.ignored_lines, "line", "ignored");
	append_count(text, size, gate->counts.refused, "connection", "refused");
	return text;
}

static void fill(struct source *source, struct snapshot *draft, const struct sample_request *round)
{
	struct gate *gate = CONTAINER_OF(source, struct gate, source);
	char text[256];

	(void)round;
	pthread_mutex_lock(&gate->lock);
	if (gate->trouble.text[0])
		draft_set_source(draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 gate->trouble.text);
	else if (gate->is_shown)
		draft_set_source(draft, SOURCE_NAME, SOURCE_OK, known_int(0),
				 describe(gate, text, sizeof(text)));
	pthread_mutex_unlock(&gate->lock);
}

static void close_source(struct source *source)
{
	struct gate *gate = CONTAINER_OF(source, struct gate, source);

	shut(gate);
	if (gate->requests)
		requests_free(gate->requests);
	pthread_mutex_destroy(&gate->lock);
	free(gate);
}

/* The node's own socket is for a program that could govern the node. */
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

static bool open_standing(struct gate *gate, struct error *error)
{
	const struct source_context *context = gate->parts.context;
	struct error trouble = { 0 };
	bool is_open = start_listening(gate, &trouble);
	bool is_taken = !is_open && trouble.status == STATUS_REFUSED;

	/* A console that waited for the socket would snatch it from a serve that restarts. */
	if (is_taken && context->flags.is_interactive) {
		events_add(context->events, EVENT_INFO, SOURCE_NAME, 0,
			   "the gate is left to the program that listens on %s",
			   gate->listener.address.sun_path);
		shut(gate);
		return true;
	}
	if (!is_open && !is_taken && context->settings->gate_socket) {
		*error = trouble;
		return false;
	}
	if (context->is_live && context->settings->gate_socket)
		gate->neighbour = governor_lock_find_owner().pid;
	gate->is_standing = true;
	keep_up(gate);
	return true;
}

static bool prepare(struct gate *gate, struct error *error)
{
	const struct gate_parts *parts = &gate->parts;
	const struct settings *settings = parts->context->settings;

	if (!gate_socket_init(&gate->listener, settings->gate_socket, settings->gate_group, error))
		return false;
	gate->requests = requests_new(parts->loop, parts->governor, parts->latency, SOURCE_NAME);
	if ((parts->context->flags.owns_governor || settings->gate_group ||
	     settings->gate_socket) &&
	    !open_standing(gate, error))
		return false;
	governor_watch(parts->governor, &gate->watcher);
	return true;
}

struct source *gate_source_open(struct gate_parts parts, struct error *error)
{
	struct gate *gate = memory_alloc(1, sizeof(*gate));

	*gate = (struct gate){
		.source = { fill, close_source },
		.parts = parts,
		.watcher = { .starting = follow_start, .stopped = follow_stop, .context = gate },
		.upkeep = { .handle = keep_up, .context = gate },
		.listener = { .fd = -1, .file_fd = -1 },
	};
	pthread_mutex_init(&gate->lock, NULL);
	if (!may_listen(parts.context) || prepare(gate, error))
		return &gate->source;
	close_source(&gate->source);
	return NULL;
}
