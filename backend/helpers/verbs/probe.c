/* The steps of a probe, in their order. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "base/arena.h"
#include "helpers/verbs/echo.h"
#include "helpers/verbs/probe_report.h"
#include "qos/memory.h"

#define MTU_BYTES(code) (128 << (code))

struct probe {
	const struct probe_request *request;
	enum probe_mode mode;
	struct adapter adapter;
	struct lanes lanes;
	struct peer peer;
	struct exchange ours, theirs;
	bool has_exchanged;
	struct echo echo;
};

static void describe_lanes(const struct probe *probe, const struct lane *lanes,
			   struct exchange *offer)
{
	for (size_t i = 0; i < offer->qp_count; i++)
		offer->records[i] = (struct exchange_record){
			.qpn = lanes[i].qp->qp_num,
			.psn = lanes[i].psn,
			.lid = probe->adapter.attributes.lid,
			.gid = probe->adapter.gid,
		};
}

static bool acquire(struct probe *probe, struct error *error)
{
	size_t count = (size_t)probe->ours.qp_count * (probe->mode == PROBE_LOOPBACK ? 2 : 1);

	if (!adapter_open(&probe->adapter, probe->request->settings->gid_index, error))
		return false;
	probe->ours.link_layer =
		adapter_is_ethernet(&probe->adapter) ? EXCHANGE_ETHERNET : EXCHANGE_INFINIBAND;
	probe->ours.mtu_code = probe->adapter.attributes.active_mtu;
	if (!lanes_create(&probe->lanes, &probe->adapter, count, error))
		return false;
	describe_lanes(probe, probe->lanes.items, &probe->ours);
	return true;
}

static bool enter_init(struct probe *probe, struct error *error)
{
	for_each(lane, probe->lanes.items, probe->lanes.count)
		if (!lanes_initialize(&probe->lanes, lane, error))
			return false;
	return true;
}

static bool answer_client(struct probe *probe, struct error *error)
{
	if (!peer_accept(&probe->peer, probe->request->announce, error) ||
	    !peer_receive_offer(&probe->peer, &probe->ours, false, &probe->theirs, error))
		return false;
	probe->ours.size = probe->theirs.size;
	probe->ours.round_trips = probe->theirs.round_trips;
	return peer_send_offer(&probe->peer, &probe->ours, error);
}

static bool ask_server(struct probe *probe, struct error *error)
{
	return peer_connect(&probe->peer, error) &&
	       peer_send_offer(&probe->peer, &probe->ours, error) &&
	       peer_receive_offer(&probe->peer, &probe->ours, true, &probe->theirs, error);
}

static bool trade_offers(struct probe *probe, struct error *error)
{
	if (probe->mode == PROBE_LOOPBACK) {
		probe->theirs = probe->ours;
		describe_lanes(probe, probe->lanes.items + probe->ours.qp_count, &probe->theirs);
	} else if (!(probe->mode == PROBE_SERVER ? answer_client : ask_server)(probe, error)) {
		return false;
	}
	probe->has_exchanged = true;
	return true;
}

static uint32_t path_mtu_code(const struct probe *probe)
{
	return MIN(probe->ours.mtu_code, probe->theirs.mtu_code);
}

static bool enter_rtr(struct probe *probe, struct error *error)
{
	size_t count = probe->ours.qp_count;

	for (size_t i = 0; i < probe->lanes.count; i++) {
		const struct exchange_record *remote =
			i < count ? &probe->theirs.records[i] : &probe->ours.records[i - count];

		if (!peer_may_go_on(&probe->peer, error) ||
		    !lanes_connect(&probe->lanes, &probe->lanes.items[i], remote,
				   path_mtu_code(probe), error))
			return false;
	}
	return true;
}

static bool enter_rts(struct probe *probe, struct error *error)
{
	for_each(lane, probe->lanes.items, probe->lanes.count)
		if (!lanes_start(&probe->lanes, lane, error))
			return false;
	return peer_agree(&probe->peer, error);
}

static bool measure(struct probe *probe, struct error *error)
{
	probe->echo = (struct echo){
		.lanes = &probe->lanes,
		.peer = &probe->peer,
		.mode = probe->mode,
		.terms = &probe->ours,
	};
	return echo_run(&probe->echo, error);
}

/* Until both have finished, each side's QPs must stay to acknowledge the other's packets. */
static bool trade_results(struct probe *probe, struct error *error)
{
	return peer_agree(&probe->peer, error);
}

static const struct step {
	const char *name;
	bool (*run)(struct probe *probe, struct error *error);
} steps[] = {
	{ "resources", acquire },    { "init", enter_init }, { "exchange", trade_offers },
	{ "rtr", enter_rtr },	     { "rts", enter_rts },   { "measure", measure },
	{ "result", trade_results },
};

static struct probe_failure *take_steps(struct probe *probe, struct arena *arena)
{
	struct error error = { 0 };

	for_each(step, steps, ARRAY_SIZE(steps)) {
		if (peer_may_go_on(&probe->peer, &error) && step->run(probe, &error))
			continue;
		struct probe_failure *failure = arena_alloc(arena, sizeof(*failure));

		*failure = probe->lanes.fault;
		failure->step = step->name;
		failure->cause = arena_text(arena, error.text);
		if (probe->has_exchanged)
			peer_tell_failure(&probe->peer);
		return failure;
	}
	return NULL;
}

static void report_path(const struct probe *probe, struct probe_report *report)
{
	const struct adapter *adapter = &probe->adapter;
	char gid[INET6_ADDRSTRLEN];

	report->mode = probe->mode;
	report->size_bytes = (int)probe->ours.size;
	report->peer = probe->peer.name[0] ? arena_text(report->arena, probe->peer.name) : NULL;
	if (!probe->ours.link_layer)
		return;
	report->device = arena_text(report->arena, adapter->name);
	report->port = known_int(adapter->port);
	report->link_layer = exchange_link_name(probe->ours.link_layer);
	report->gid =
		arena_text(report->arena, inet_ntop(AF_INET6, &adapter->gid, gid, sizeof(gid)));
	report->gid_index = adapter->gid_index;
	if (!adapter_is_ethernet(adapter))
		report->lid = known_int(adapter->attributes.lid);
	if (probe->has_exchanged)
		report->mtu_bytes = known_int(MTU_BYTES(path_mtu_code(probe)));
}

/* Each QP's times are moved up to follow the last one's, so that all can be sorted together. */
static void report_qps(const struct probe *probe, struct probe_report *report)
{
	int64_t *all_ns = probe->echo.times_ns;
	size_t total = 0;

	for (size_t i = 0; i < MIN(probe->lanes.count, probe->ours.qp_count); i++) {
		const struct lane *lane = &probe->lanes.items[i];
		size_t done = probe->echo.done[i];
		int64_t *own_ns =
			all_ns ? memmove(all_ns + total, all_ns + i * probe->ours.round_trips,
					 done * sizeof(*all_ns))
			       : NULL;

		*ARENA_PUSH(report->arena, report->qps, report->qp_count) = (struct probe_qp){
			.lqpn = lane->qp->qp_num,
			.rqpn = lane->rqpn,
			.state = lanes_state(lane),
			.times = report_summarize(own_ns, done),
		};
		total += done;
	}
	report->times = report_summarize(all_ns, total);
}

static bool read_request(struct probe *probe, struct error *error)
{
	const struct probe_settings *settings = probe->request->settings;
	const char *listen = probe->request->listen;

	if (listen && settings->connect)
		return error_set(error, STATUS_USAGE,
				 "--listen and --connect exclude each other; give --listen on one "
				 "node and --connect on the other");
	if (listen || settings->connect) {
		probe->mode = listen ? PROBE_SERVER : PROBE_CLIENT;
		if (!peer_parse_address(&probe->peer, listen ? listen : settings->connect, error))
			return error_prefix(error, listen ? "--listen" : "--connect");
	}
	probe->ours.qp_count = (uint32_t)settings->qps;
	probe->ours.size = (uint32_t)settings->size;
	probe->ours.round_trips = (uint32_t)settings->round_trips;
	return !settings->device || adapter_parse_name(&probe->adapter, settings->device, error);
}

struct probe_report *probe_run(const struct probe_request *request, struct error *error)
{
	struct probe probe = { .request = request, .peer = { .fd = -1, .stop = request->stop } };

	if (!read_request(&probe, error))
		return NULL;
	struct probe_report *report = report_new();

	report->failure = take_steps(&probe, report->arena);
	report_path(&probe, report);
	report_qps(&probe, report);
	free(probe.echo.times_ns);
	lanes_destroy(&probe.lanes);
	adapter_close(&probe.adapter);
	peer_close(&probe.peer);
	return report;
}
