/*
 * The RDMA resources of `rdma-probe`: its reliable-connection (RC) queue pairs, each with a send
 * and a receive buffer. They share one protection domain, one memory region and one completion
 * queue (CQ). This file wraps the libibverbs calls, and words their failures for the operator.
 */
#ifndef HELPERS_VERBS_QP_SET_H
#define HELPERS_VERBS_QP_SET_H

#include "helpers/verbs/local_port.h"

/* A loopback test connects each QP to a second one on the same port. */
#define QP_SET_MAX (2 * PROBE_MAX_QPS)

struct rc_qp {
	struct ibv_qp *handle;
	uint32_t psn;	     /* first packet sequence number */
	struct opt_int rqpn; /* the remote QP's number, once connected */
	uint8_t *send_buffer, *receive_buffer;
	uint32_t inline_bytes; /* the longest message that can be sent inline */

	bool is_sending;   /* a send is posted and has not completed */
	bool has_received; /* receive_buffer holds a message; the caller clears this */
	uint32_t received_bytes;
	int64_t received_ns; /* when that message's completion was seen */
};

/* Zero it before qp_set_create(). */
struct qp_set {
	const struct local_port *local;
	struct ibv_pd *domain;
	struct ibv_mr *region;
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;
	uint8_t *buffers;
	struct rc_qp items[QP_SET_MAX];
	size_t count;
	/* A function that fails notes the QP and the completion status here, for the report. */
	struct probe_failure fault;
};

/* Creates @count QPs in state RESET. Call qp_set_destroy() even if it fails. */
bool qp_set_create(struct qp_set *qps, const struct local_port *local, size_t count,
		   struct error *error);
void qp_set_destroy(struct qp_set *qps);

/*
 * A QP must pass through INIT, RTR (ready to receive) and RTS (ready to send), in that order.
 * Entering INIT also posts the receives.
 */
bool qp_set_enter_init(struct qp_set *qps, struct rc_qp *qp, struct error *error);
bool qp_set_enter_rtr(struct qp_set *qps, struct rc_qp *qp, const struct handshake_qp *remote,
		      uint32_t mtu_code, struct error *error);
bool qp_set_enter_rts(struct qp_set *qps, struct rc_qp *qp, struct error *error);
/* Asks the device for the QP's present state. */
enum qp_state qp_set_query_state(const struct rc_qp *qp);

bool qp_set_post_receive(struct qp_set *qps, struct rc_qp *qp, struct error *error);
/* Sends the first @size bytes of the QP's send buffer. */
bool qp_set_post_send(struct qp_set *qps, struct rc_qp *qp, uint32_t size, struct error *error);
/* Applies the waiting completions to their QPs. Returns their number, or -1 with @error set. */
int qp_set_poll(struct qp_set *qps, struct error *error);
/*
 * Polls as qp_set_poll() does. If there was no completion, it then sleeps until one arrives or
 * @timeout_ms has passed, and returns 0; the next poll collects it.
 */
int qp_set_poll_or_sleep(struct qp_set *qps, int timeout_ms, struct error *error);

/* Puts the QP's number in front of @error's text, and notes it in `fault`. Returns false. */
bool qp_set_name_in_error(struct qp_set *qps, const struct rc_qp *qp, struct error *error);

#endif
