#include "helpers/verbs/qp_set.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "qos/clock.h"
#include "qos/memory.h"

/* In each direction, so that all of them fit the CQ. */
#define SLOTS 4
#define CQ_ENTRIES (LANES_MAX * 2 * SLOTS)
#define INLINE_BYTES 64
#define HOP_LIMIT 64
#define RNR_TIMER_640_US 12
#define TIMEOUT_67_MS 14
/* 7 would never give up. */
#define RETRIES 6

enum direction {
	DIRECTION_SEND,
	DIRECTION_RECEIVE,
	DIRECTIONS
};

bool lanes_blame(struct lanes *lanes, const struct lane *lane, struct error *error)
{
	lanes->fault.lqpn = known_int(lane->qp->qp_num);
	return error_prefix(error, "QP %u", lane->qp->qp_num);
}

static bool explain_shortage(const char *what, struct error *error)
{
	bool is_memory = errno == ENOMEM || errno == EPERM;

	return error_set(error, STATUS_FAILED, "cannot %s: %s; %s", what, strerror(errno),
			 is_memory ? "raise the limit on locked memory (ulimit -l)"
				   : "see dmesg, and `rdma resource` for what is in use");
}

static bool add_lane(struct lanes *lanes, struct error *error)
{
	struct lane *lane = &lanes->items[lanes->count];
	struct ibv_qp_init_attr wanted = {
		.send_cq = lanes->completions,
		.recv_cq = lanes->completions,
		.cap = { SLOTS, SLOTS, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp_init_attr with_inline = wanted;

	/* Inline data spares the NIC a read over PCIe. No query tells whether it is offered. */
	with_inline.cap.max_inline_data = INLINE_BYTES;
	lane->qp = ibv_create_qp(lanes->domain, &with_inline);
	if (lane->qp)
		lane->inline_bytes = INLINE_BYTES;
	else
		lane->qp = ibv_create_qp(lanes->domain, &wanted);
	if (!lane->qp)
		return explain_shortage("create a QP", error);
	lane->outbox = lanes->buffers + lanes->count++ * DIRECTIONS * PROBE_MAX_BYTES;
	lane->inbox = lane->outbox + PROBE_MAX_BYTES;
	if (getrandom(&lane->psn, sizeof(lane->psn), GRND_NONBLOCK) < 0)
		lane->psn = (uint32_t)clock_now_ns(&system_clock);
	lane->psn &= EXCHANGE_MAX_24_BITS;
	return true;
}

bool lanes_create(struct lanes *lanes, const struct adapter *adapter, size_t count,
		  struct error *error)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t bytes = roundup(count * DIRECTIONS * PROBE_MAX_BYTES, page);

	lanes->adapter = adapter;
	lanes->buffers = memset(memory_require(aligned_alloc(page, bytes)), 0, bytes);
	lanes->domain = ibv_alloc_pd(adapter->context);
	if (!lanes->domain)
		return explain_shortage("allocate a protection domain", error);
	lanes->region = ibv_reg_mr(lanes->domain, lanes->buffers, bytes, IBV_ACCESS_LOCAL_WRITE);
	if (!lanes->region)
		return explain_shortage("register memory", error);
	lanes->channel = ibv_create_comp_channel(adapter->context);
	if (!lanes->channel)
		return explain_shortage("create a completion channel", error);
	lanes->completions = ibv_create_cq(adapter->context, CQ_ENTRIES, NULL, lanes->channel, 0);
	if (!lanes->completions)
		return explain_shortage("create the CQ", error);
	while (lanes->count < count)
		if (!add_lane(lanes, error))
			return false;
	return true;
}

void lanes_destroy(struct lanes *lanes)
{
	for_each(lane, lanes->items, lanes->count)
		ibv_destroy_qp(lane->qp);
	if (lanes->completions)
		ibv_destroy_cq(lanes->completions);
	if (lanes->channel)
		ibv_destroy_comp_channel(lanes->channel);
	if (lanes->region)
		ibv_dereg_mr(lanes->region);
	if (lanes->domain)
		ibv_dealloc_pd(lanes->domain);
	free(lanes->buffers);
}

/* @code is an errno, as verbs return it. */
static bool check(struct lanes *lanes, struct lane *lane, int code, const char *what,
		  struct error *error)
{
	bool is_unreachable = code == ETIMEDOUT || code == ENETUNREACH || code == EHOSTUNREACH;

	if (!code)
		return true;
	error_set(error, STATUS_FAILED, "cannot %s: %s; %s", what, strerror(code),
		  is_unreachable ? "the peer's GID cannot be reached from ours, so ping its "
				   "address, and check --device and --gid-index"
				 : "see dmesg");
	return lanes_blame(lanes, lane, error);
}

bool lanes_initialize(struct lanes *lanes, struct lane *lane, struct error *error)
{
	struct ibv_qp_attr wanted = { .qp_state = IBV_QPS_INIT, .port_num = lanes->adapter->port };
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	bool is_done =
		check(lanes, lane, ibv_modify_qp(lane->qp, &wanted, mask), "enter INIT", error);

	for (int slot = 0; is_done && slot < SLOTS; slot++)
		is_done = lanes_post_receive(lanes, lane, error);
	return is_done;
}

bool lanes_connect(struct lanes *lanes, struct lane *lane, const struct exchange_record *remote,
		   uint32_t mtu_code, struct error *error)
{
	const struct adapter *adapter = lanes->adapter;
	struct ibv_qp_attr wanted = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = (enum ibv_mtu)mtu_code,
		.dest_qp_num = remote->qpn,
		.rq_psn = remote->psn,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = RNR_TIMER_640_US,
		.ah_attr.port_num = adapter->port,
	};
	int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;

	if (adapter_is_ethernet(adapter)) {
		wanted.ah_attr.is_global = 1;
		wanted.ah_attr.grh.sgid_index = (uint8_t)adapter->gid_index.value;
		wanted.ah_attr.grh.hop_limit = HOP_LIMIT;
		memcpy(wanted.ah_attr.grh.dgid.raw, &remote->gid, sizeof(remote->gid));
	} else {
		wanted.ah_attr.dlid = (uint16_t)remote->lid;
	}
	lane->rqpn = known_int(remote->qpn);
	return check(lanes, lane, ibv_modify_qp(lane->qp, &wanted, mask), "enter RTR", error);
}

bool lanes_start(struct lanes *lanes, struct lane *lane, struct error *error)
{
	struct ibv_qp_attr wanted = {
		.qp_state = IBV_QPS_RTS,
		.sq_psn = lane->psn,
		.timeout = TIMEOUT_67_MS,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
		.max_rd_atomic = 1,
	};
	int mask = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		   IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;

	return check(lanes, lane, ibv_modify_qp(lane->qp, &wanted, mask), "enter RTS", error);
}

enum qp_state lanes_state(const struct lane *lane)
{
	struct ibv_qp_attr now;
	struct ibv_qp_init_attr created;

	if (ibv_query_qp(lane->qp, &now, IBV_QP_STATE, &created) || now.qp_state > IBV_QPS_ERR)
		return QP_UNKNOWN;
	return (enum qp_state)(now.qp_state + 1);
}

static uint64_t request_id(const struct lanes *lanes, const struct lane *lane,
			   enum direction direction)
{
	return (uint64_t)(lane - lanes->items) * DIRECTIONS + direction;
}

bool lanes_post_receive(struct lanes *lanes, struct lane *lane, struct error *error)
{
	struct ibv_sge area = { (uintptr_t)lane->inbox, PROBE_MAX_BYTES, lanes->region->lkey };
	struct ibv_recv_wr *bad, request = {
		.wr_id = request_id(lanes, lane, DIRECTION_RECEIVE),
		.sg_list = &area,
		.num_sge = 1,
	};

	return check(lanes, lane, ibv_post_recv(lane->qp, &request, &bad), "post a receive", error);
}

bool lanes_post_send(struct lanes *lanes, struct lane *lane, uint32_t size, struct error *error)
{
	struct ibv_sge area = { (uintptr_t)lane->outbox, size, lanes->region->lkey };
	struct ibv_send_wr *bad, request = {
		.wr_id = request_id(lanes, lane, DIRECTION_SEND),
		.sg_list = &area,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags =
			IBV_SEND_SIGNALED | (size <= lane->inline_bytes ? IBV_SEND_INLINE : 0),
	};

	lane->is_sending = true;
	return check(lanes, lane, ibv_post_send(lane->qp, &request, &bad), "post a send", error);
}

static const char *advice_for(enum ibv_wc_status status)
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

static bool apply(struct lanes *lanes, const struct ibv_wc *completion, struct error *error)
{
	struct lane *lane = &lanes->items[completion->wr_id / DIRECTIONS];
	bool is_send = completion->wr_id % DIRECTIONS == DIRECTION_SEND;

	if (completion->status != IBV_WC_SUCCESS) {
		lanes->fault.completion_status = known_int(completion->status);
		lanes->fault.vendor_code = known_int(completion->vendor_err);
		error_set(error, STATUS_FAILED,
			  "a %s ended with status %d (%s), vendor code %#x; %s",
			  is_send ? "send" : "receive", completion->status,
			  ibv_wc_status_str(completion->status), completion->vendor_err,
			  advice_for(completion->status));
		return lanes_blame(lanes, lane, error);
	}
	if (is_send) {
		lane->is_sending = false;
		return true;
	}
	if (lane->has_mail) {
		error_set(error, STATUS_FAILED,
			  "a message came out of turn; run the same gputop-qos on both nodes");
		return lanes_blame(lanes, lane, error);
	}
	lane->mail_ns = clock_now_ns(&system_clock);
	lane->mail_bytes = completion->byte_len;
	lane->has_mail = true;
	return true;
}

int lanes_poll(struct lanes *lanes, struct error *error)
{
	struct ibv_wc completions[SLOTS];
	int count = ibv_poll_cq(lanes->completions, SLOTS, completions);

	if (count < 0) {
		error_set(error, STATUS_FAILED, "cannot poll the CQ; see dmesg");
		return -1;
	}
	for_each(completion, completions, count)
		if (!apply(lanes, completion, error))
			return -1;
	return count;
}

/* A completion from before the request raises no event, hence the poll in between. */
int lanes_poll_or_sleep(struct lanes *lanes, int timeout_ms, struct error *error)
{
	struct pollfd wanted = { .fd = lanes->channel->fd, .events = POLLIN };
	bool is_armed = ibv_req_notify_cq(lanes->completions, 0) == 0;
	int count = lanes_poll(lanes, error);
	struct ibv_cq *source;
	void *context;

	if (!count && is_armed && poll(&wanted, 1, timeout_ms) > 0 && wanted.revents == POLLIN &&
	    ibv_get_cq_event(lanes->channel, &source, &context) == 0)
		ibv_ack_cq_events(source, 1);
	return count;
}
