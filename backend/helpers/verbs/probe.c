/*
 * Runs the steps of `rdma-probe` in order (see `steps` below), stops at the first that fails, and
 * fills in the report.
 */
#include <arpa/inet.h>
#include <stdlib.h>

#include "base/arena.h"
#include "helpers/verbs/echo.h"
#include "helpers/verbs/probe_report.h"
#include "qos/memory.h"

#define MTU_BYTES(code) (128 << (code))

struct probe_state {
	const struct probe_request *request;
	enum probe_mode mode;
	struct local_port local;
	struct qp_set qps;
	struct tcp_peer peer;
	struct handshake_offer ours, theirs;
	bool has_exchanged; /* both offers are known */
	struct echo_test echo;
};

static void add_qps_to_offer(const struct probe_state *probe, const struct rc_qp *qps,
			     struct handshake_offer *offer)
{
	for (size_t i = 0; i < offer->qp_count; i++)
		offer->records[i] = (struct handshake_qp){
			.qpn = qps[i].handle->qp_num,
			.psn = qps[i].psn,
			.lid = probe->local.attributes.lid,
			.gid = probe->local.gid,
		};
}

static bool create_resources(struct probe_state *probe, struct error *error)
{
	size_t count = (size_t)probe->ours.qp_count * (probe->mode == PROBE_LOOPBACK ? 2 : 1);

	if (!local_port_open(&probe->local, probe->request->settings->gid_index, error))
		return false;
	probe->ours.link_layer =
		local_port_is_ethernet(&probe->local) ? HANDSHAKE_ETHERNET : HANDSHAKE_INFINIBAND;
	probe->ours.mtu_code = probe->local.attributes.active_mtu;
	if (!qp_set_create(&probe->qps, &probe->local, count, error))
		return false;
	add_qps_to_offer(probe, probe->qps.items, &probe->ours);
	return true;
}

static bool enter_init(struct probe_state *probe, struct error *error)
{
	for_each(qp, probe->qps.items, probe->qps.count)
		if (!qp_set_enter_init(&probe->qps, qp, error))
			return false;
	return true;
}

static bool handshake_as_server(struct probe_state *probe, struct error *error)
{
	if (!tcp_peer_accept(&probe->peer, probe->request->announce, error) ||
	    !tcp_peer_receive_offer(&probe->peer, &probe->ours, false, &probe->theirs, error))
		return false;
	probe->ours.size = probe->theirs.size;
	probe->ours.round_trips = probe->theirs.round_trips;
	return tcp_peer_send_offer(&probe->peer, &probe->ours, error);
}

static bool handshake_as_client(struct probe_state *probe, struct error *error)
{
	return tcp_peer_connect(&probe->peer, error) &&
	       tcp_peer_send_offer(&probe->peer, &probe->ours, error) &&
	       tcp_peer_receive_offer(&probe->peer, &probe->ours, true, &probe->theirs, error);
}

static bool exchange_offers(struct probe_state *probe, struct error *error)
{
	if (probe->mode == PROBE_LOOPBACK) {
		probe->theirs = probe->ours;
		add_qps_to_offer(probe, probe->qps.items + probe->ours.qp_count, &probe->theirs);
	} else if (!(probe->mode == PROBE_SERVER ? handshake_as_server
						 : handshake_as_client)(probe, error)) {
		return false;
	}
	probe->has_exchanged = true;
	return true;
}

static uint32_t path_mtu_code(const struct probe_state *probe)
{
	return MIN(probe->ours.mtu_code, probe->theirs.mtu_code);
}

/* In a loopback test, the second half of the QPs connects back to the first half. */
static bool enter_rtr(struct probe_state *probe, struct error *error)
{
	size_t count = probe->ours.qp_count;

	for (size_t i = 0; i < probe->qps.count; i++) {
		const struct handshake_qp *remote =
			i < count ? &probe->theirs.records[i] : &probe->ours.records[i - count];

		if (!tcp_peer_check_not_stopped(&probe->peer, error) ||
		    !qp_set_enter_rtr(&probe->qps, &probe->qps.items[i], remote,
				      path_mtu_code(probe), error))
			return false;
	}
	return true;
}

static bool enter_rts(struct probe_state *probe, struct error *error)
{
	for_each(qp, probe->qps.items, probe->qps.count)
		if (!qp_set_enter_rts(&probe->qps, qp, error))
			return false;
	return tcp_peer_exchange_status(&probe->peer, error);
}

static bool measure_round_trips(struct probe_state *probe, struct error *error)
{
	probe->echo = (struct echo_test){
		.qps = &probe->qps,
		.peer = &probe->peer,
		.mode = probe->mode,
		.offer = &probe->ours,
	};
	return echo_run(&probe->echo, error);
}

/* Until both have finished, each side's QPs must stay to acknowledge the other's packets. */
static bool exchange_results(struct probe_state *probe, struct error *error)
{
	return tcp_peer_exchange_status(&probe->peer, error);
}

/* The names appear in error messages and in the JSON. */
static const struct probe_step {
	const char *name;
	bool (*run)(struct probe_state *probe, struct error *error);
} steps[] = {
	{ "resources", create_resources },
	{ "init", enter_init },
	{ "exchange", exchange_offers },
	{ "rtr", enter_rtr },
	{ "rts", enter_rts },
	{ "measure", measure_round_trips },
	{ "result", exchange_results },
};

/* Returns NULL if every step passed. */
static struct probe_failure *run_steps(struct probe_state *probe, struct arena *arena)
{
	struct error error = { 0 };

	for_each(step, steps, ARRAY_SIZE(steps)) {
		if (tcp_peer_check_not_stopped(&probe->peer, &error) && step->run(probe, &error))
			continue;
		struct probe_failure *failure = arena_alloc(arena, sizeof(*failure));

		*failure = probe->qps.fault;
		failure->step = step->name;
		failure->cause = arena_text(arena, error.text);
		if (probe->has_exchanged)
			tcp_peer_send_failure(&probe->peer);
		return failure;
	}
	return NULL;
}

static void report_path(const struct probe_state *probe, struct probe_report *report)
{
	const struct local_port *local = &probe->local;
	char gid[INET6_ADDRSTRLEN];

	report->mode = probe->mode;
	report->size_bytes = (int)probe->ours.size;
	report->peer =
		probe->peer.name.text[0] ? arena_text(report->arena, probe->peer.name.text) : NULL;
	if (!probe->ours.link_layer)
		return;
	report->device = arena_text(report->arena, local->name);
	report->port = known_int(local->port);
	report->link_layer = handshake_link_name(probe->ours.link_layer);
	report->gid = arena_text(report->arena, inet_ntop(AF_INET6, &local->gid, gid, sizeof(gid)));
	report->gid_index = local->gid_index;
	if (!local_port_is_ethernet(local))
		report->lid = known_int(local->attributes.lid);
	if (probe->has_exchanged)
		report->mtu_bytes = known_int(MTU_BYTES(path_mtu_code(probe)));
}

/*
 * Each QP's times are moved to follow those of the QP before it without a gap, so that all of them
 * can then be sorted together.
 */
static void report_qps(const struct probe_state *probe, struct probe_report *report)
{
	int64_t *all_ns = probe->echo.times_ns;
	size_t total = 0;

	for (size_t i = 0; i < MIN(probe->qps.count, probe->ours.qp_count); i++) {
		const struct rc_qp *qp = &probe->qps.items[i];
		size_t done = probe->echo.done[i];
		int64_t *own_ns =
			all_ns ? memmove(all_ns + total, all_ns + i * probe->ours.round_trips,
					 done * sizeof(*all_ns))
			       : NULL;

		*ARENA_PUSH(report->arena, report->qps, report->qp_count) = (struct probe_qp){
			.lqpn = qp->handle->qp_num,
			.rqpn = qp->rqpn,
			.state = qp_set_query_state(qp),
			.times = probe_report_summarize_times(own_ns, done),
		};
		total += done;
	}
	report->times = probe_report_summarize_times(all_ns, total);
}

static bool parse_request(struct probe_state *probe, struct error *error)
{
	const struct probe_settings *settings = probe->request->settings;
	const char *listen = probe->request->listen;

	if (listen && settings->connect)
		return error_set(error, STATUS_USAGE,
				 "--listen and --connect exclude each other; give --listen on one "
				 "node and --connect on the other");
	if (listen || settings->connect) {
		probe->mode = listen ? PROBE_SERVER : PROBE_CLIENT;
		if (!tcp_peer_parse_address(&probe->peer, listen ? listen : settings->connect,
					    error))
			return error_prefix(error, listen ? "--listen" : "--connect");
	}
	probe->ours.qp_count = (uint32_t)settings->qps;
	probe->ours.size = (uint32_t)settings->size;
	probe->ours.round_trips = (uint32_t)settings->round_trips;
	return !settings->device || local_port_parse_name(&probe->local, settings->device, error);
}

struct probe_report *probe_run(const struct probe_request *request, struct error *error)
{
	struct probe_state probe = { .request = request,
				     .peer = { .fd = -1, .stop = request->stop } };

	if (!parse_request(&probe, error))
		return NULL;
	struct probe_report *report = probe_report_new();

	report->failure = run_steps(&probe, report->arena);
	report_path(&probe, report);
	report_qps(&probe, report);
	free(probe.echo.times_ns);
	qp_set_destroy(&probe.qps);
	local_port_close(&probe.local);
	tcp_peer_close(&probe.peer);
	return report;
}
