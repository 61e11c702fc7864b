#include "helpers/verbs/qp_set.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "qos/clock.h"
#include "qos/memory.h"

/* Each QP has this many send slots and receive slots. The CQ has room for all of them. */
#define SLOTS 4
#define CQ_ENTRIES (QP_SET_MAX * 2 * SLOTS)
#define INLINE_BYTES 64
#define HOP_LIMIT 64
/* These two are InfiniBand's codes for the "receiver not ready" delay and the retry timeout. */
#define RNR_TIMER_640_US 12
#define TIMEOUT_67_MS 14
/* This is the highest count that gives up: for "receiver not ready", 7 means for ever. */
#define RETRIES 6

enum work_direction {
	DIRECTION_SEND,
	DIRECTION_RECEIVE,
	DIRECTIONS
};

bool qp_set_name_in_error(struct qp_set *qps, const struct rc_qp *qp, struct error *error)
{
	qps->fault.lqpn = known_int(qp->handle->qp_num);
	return error_prefix(error, "QP %u", qp->handle->qp_num);
}

static bool set_resource_error(const char *what, struct error *error)
{
	bool is_memory = errno == ENOMEM || errno == EPERM;

	return error_set(error, STATUS_FAILED, "cannot %s: %s; %s", what, strerror(errno),
			 is_memory ? "raise the limit on locked memory (ulimit -l)"
				   : "see dmesg, and `rdma resource` for what is in use");
}

static bool add_qp(struct qp_set *qps, struct error *error)
{
	struct rc_qp *qp = &qps->items[qps->count];
	struct ibv_qp_init_attr wanted = {
		.send_cq = qps->completions,
		.recv_cq = qps->completions,
		.cap = { SLOTS, SLOTS, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp_init_attr with_inline = wanted;

	/* Inline data spares the NIC a read over PCIe. No query tells whether it is offered. */
	with_inline.cap.max_inline_data = INLINE_BYTES;
	qp->handle = ibv_create_qp(qps->domain, &with_inline);
	if (qp->handle)
		qp->inline_bytes = INLINE_BYTES;
	else
		qp->handle = ibv_create_qp(qps->domain, &wanted);
	if (!qp->handle)
		return set_resource_error("create a QP", error);
	qp->send_buffer = qps->buffers + qps->count++ * DIRECTIONS * PROBE_MAX_BYTES;
	qp->receive_buffer = qp->send_buffer + PROBE_MAX_BYTES;
	if (getrandom(&qp->psn, sizeof(qp->psn), GRND_NONBLOCK) < 0)
		qp->psn = (uint32_t)clock_now_ns(&system_clock);
	qp->psn &= HANDSHAKE_MAX_24_BITS;
	return true;
}

bool qp_set_create(struct qp_set *qps, const struct local_port *local, size_t count,
		   struct error *error)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t bytes = roundup(count * DIRECTIONS * PROBE_MAX_BYTES, page);

	qps->local = local;
	qps->buffers = memset(memory_require(aligned_alloc(page, bytes)), 0, bytes);
	qps->domain = ibv_alloc_pd(local->context);
	if (!qps->domain)
		return set_resource_error("allocate a protection domain", error);
	qps->region = ibv_reg_mr(qps->domain, qps->buffers, bytes, IBV_ACCESS_LOCAL_WRITE);
	if (!qps->region)
		return set_resource_error("register memory", error);
	qps->channel = ibv_create_comp_channel(local->context);
	if (!qps->channel)
		return set_resource_error("create a completion channel", error);
	qps->completions = ibv_create_cq(local->context, CQ_ENTRIES, NULL, qps->channel, 0);
	if (!qps->completions)
		return set_resource_error("create the CQ", error);
	while (qps->count < count)
		if (!add_qp(qps, error))
			return false;
	return true;
}

void qp_set_destroy(struct qp_set *qps)
{
	for_each(qp, qps->items, qps->count)
		ibv_destroy_qp(qp->handle);
	if (qps->completions)
		ibv_destroy_cq(qps->completions);
	if (qps->channel)
		ibv_destroy_comp_channel(qps->channel);
	if (qps->region)
		ibv_dereg_mr(qps->region);
	if (qps->domain)
		ibv_dealloc_pd(qps->domain);
	free(qps->buffers);
}

/* @code is the result of a libibverbs call: 0 or an errno value. */
static bool check_verb(struct qp_set *qps, struct rc_qp *qp, int code, const char *what,
		       struct error *error)
{
	bool is_unreachable = code == ETIMEDOUT || code == ENETUNREACH || code == EHOSTUNREACH;

	if (!code)
		return true;
	error_set(error, STATUS_FAILED, "cannot %s: %s; %s", what, strerror(code),
		  is_unreachable ? "the peer's GID cannot be reached from ours, so ping its "
				   "address, and check --device and --gid-index"
				 : "see dmesg");
	return qp_set_name_in_error(qps, qp, error);
}

bool qp_set_enter_init(struct qp_set *qps, struct rc_qp *qp, struct error *error)
{
	struct ibv_qp_attr wanted = { .qp_state = IBV_QPS_INIT, .port_num = qps->local->port };
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	bool is_done =
		check_verb(qps, qp, ibv_modify_qp(qp->handle, &wanted, mask), "enter INIT", error);

	for (int slot = 0; is_done && slot < SLOTS; slot++)
		is_done = qp_set_post_receive(qps, qp, error);
	return is_done;
}

bool qp_set_enter_rtr(struct qp_set *qps, struct rc_qp *qp, const struct handshake_qp *remote,
		      uint32_t mtu_code, struct error *error)
{
	const struct local_port *local = qps->local;
	struct ibv_qp_attr wanted = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = (enum ibv_mtu)mtu_code,
		.dest_qp_num = remote->qpn,
		.rq_psn = remote->psn,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = RNR_TIMER_640_US,
		.ah_attr.port_num = local->port,
	};
	int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;

	if (local_port_is_ethernet(local)) {
		wanted.ah_attr.is_global = 1;
		wanted.ah_attr.grh.sgid_index = (uint8_t)local->gid_index.value;
		wanted.ah_attr.grh.hop_limit = HOP_LIMIT;
		memcpy(wanted.ah_attr.grh.dgid.raw, &remote->gid, sizeof(remote->gid));
	} else {
		wanted.ah_attr.dlid = (uint16_t)remote->lid;
	}
	qp->rqpn = known_int(remote->qpn);
	return check_verb(qps, qp, ibv_modify_qp(qp->handle, &wanted, mask), "enter RTR", error);
}

bool qp_set_enter_rts(struct qp_set *qps, struct rc_qp *qp, struct error *error)
{
	struct ibv_qp_attr wanted = {
		.qp_state = IBV_QPS_RTS,
		.sq_psn = qp->psn,
		.timeout = TIMEOUT_67_MS,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
		.max_rd_atomic = 1,
	};
	int mask = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		   IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;

	return check_verb(qps, qp, ibv_modify_qp(qp->handle, &wanted, mask), "enter RTS", error);
}

enum qp_state qp_set_query_state(const struct rc_qp *qp)
{
	struct ibv_qp_attr now;
	struct ibv_qp_init_attr created;

	if (ibv_query_qp(qp->handle, &now, IBV_QP_STATE, &created) || now.qp_state > IBV_QPS_ERR)
		return QP_UNKNOWN;
	/* Our enum has libibverbs' order, after QP_UNKNOWN. */
	return (enum qp_state)(now.qp_state + 1);
}

/* A work request's ID says which QP and direction it is for; apply_completion() decodes it. */
static uint64_t request_id(const struct qp_set *qps, const struct rc_qp *qp,
			   enum work_direction direction)
{
	return (uint64_t)(qp - qps->items) * DIRECTIONS + direction;
}

bool qp_set_post_receive(struct qp_set *qps, struct rc_qp *qp, struct error *error)
{
	struct ibv_sge area = { (uintptr_t)qp->receive_buffer, PROBE_MAX_BYTES, qps->region->lkey };
	struct ibv_recv_wr *bad, request = {
		.wr_id = request_id(qps, qp, DIRECTION_RECEIVE),
		.sg_list = &area,
		.num_sge = 1,
	};

	return check_verb(qps, qp, ibv_post_recv(qp->handle, &request, &bad), "post a receive",
			  error);
}

bool qp_set_post_send(struct qp_set *qps, struct rc_qp *qp, uint32_t size, struct error *error)
{
	struct ibv_sge area = { (uintptr_t)qp->send_buffer, size, qps->region->lkey };
	struct ibv_send_wr *bad, request = {
		.wr_id = request_id(qps, qp, DIRECTION_SEND),
		.sg_list = &area,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED | (size <= qp->inline_bytes ? IBV_SEND_INLINE : 0),
	};

	qp->is_sending = true;
	return check_verb(qps, qp, ibv_post_send(qp->handle, &request, &bad), "post a send", error);
}

static const char *advice_for_status(enum ibv_wc_status status)
{
	switch (status) {
	case IBV_WC_RETRY_EXC_ERR:
		return "the peer acknowledges nothing, so check the route, the MTU along it, and "
		       "that UDP port 4791 is open";
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return "the peer had no receive posted, so see what it printed";
	case IBV_WC_LOC_LEN_ERR:
	case IBV_WC_REM_INV_REQ_ERR:
		return "check that both ports have the same MTU";
	default:
		return "see dmesg on both nodes";
	}
}

static bool apply_completion(struct qp_set *qps, const struct ibv_wc *completion,
			     struct error *error)
{
	struct rc_qp *qp = &qps->items[completion->wr_id / DIRECTIONS];
	bool is_send = completion->wr_id % DIRECTIONS == DIRECTION_SEND;

	if (completion->status != IBV_WC_SUCCESS) {
		qps->fault.completion_status = known_int(completion->status);
		qps->fault.vendor_code = known_int(completion->vendor_err);
		error_set(error, STATUS_FAILED,
			  "a %s ended with status %d (%s), vendor code %#x; %s",
			  is_send ? "send" : "receive", completion->status,
			  ibv_wc_status_str(completion->status), completion->vendor_err,
			  advice_for_status(completion->status));
		return qp_set_name_in_error(qps, qp, error);
	}
	if (is_send) {
		qp->is_sending = false;
		return true;
	}
	if (qp->has_received) {
		error_set(error, STATUS_FAILED,
			  "a message came out of turn; run the same gputop-qos on both nodes");
		return qp_set_name_in_error(qps, qp, error);
	}
	qp->received_ns = clock_now_ns(&system_clock);
	qp->received_bytes = completion->byte_len;
	qp->has_received = true;
	return true;
}

int qp_set_poll(struct qp_set *qps, struct error *error)
{
	struct ibv_wc completions[SLOTS];
	int count = ibv_poll_cq(qps->completions, SLOTS, completions);

	if (count < 0) {
		error_set(error, STATUS_FAILED, "cannot poll the CQ; see dmesg");
		return -1;
	}
	for_each(completion, completions, count)
		if (!apply_completion(qps, completion, error))
			return -1;
	return count;
}

/*
 * A completion that arrived before ibv_req_notify_cq() raises no event, so the CQ is polled between
 * that call and the sleep.
 */
int qp_set_poll_or_sleep(struct qp_set *qps, int timeout_ms, struct error *error)
{
	struct pollfd wanted = { .fd = qps->channel->fd, .events = POLLIN };
	bool is_armed = ibv_req_notify_cq(qps->completions, 0) == 0;
	int count = qp_set_poll(qps, error);
	struct ibv_cq *source;
	void *context;

	if (!count && is_armed && poll(&wanted, 1, timeout_ms) > 0 && wanted.revents == POLLIN &&
	    ibv_get_cq_event(qps->channel, &source, &context) == 0)
		ibv_ack_cq_events(source, 1);
	return count;
}
