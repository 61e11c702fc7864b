/* A probe's RC QPs, each with its buffers, on one protection domain and one CQ. */
#ifndef HELPERS_VERBS_QP_SET_H
#define HELPERS_VERBS_QP_SET_H

#include "helpers/verbs/local_port.h"

/* Loopback pairs each QP with a second one. */
#define QP_SET_MAX (2 * PROBE_MAX_QPS)

struct rc_qp {
	struct ibv_qp *handle;
	uint32_t psn;
	struct opt_int rqpn;
	uint8_t *send_buffer, *receive_buffer;
	uint32_t inline_bytes;

	bool is_sending, has_received;
	uint32_t received_bytes;
	int64_t received_ns; /* when its completion was seen */
};

/* Start with it zeroed. Whatever fails notes in @fault what is known of the culprit. */
struct qp_set {
	const struct local_port *local;
	struct ibv_pd *domain;
	struct ibv_mr *region;
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;
	uint8_t *buffers;
	struct rc_qp items[QP_SET_MAX];
	size_t count;
	struct probe_failure fault;
};

bool qp_set_create(struct qp_set *qps, const struct local_port *local, size_t count,
		   struct error *error);
void qp_set_destroy(struct qp_set *qps);

/* RESET to INIT, with the receives posted; to RTR; to RTS. */
bool qp_set_enter_init(struct qp_set *qps, struct rc_qp *qp, struct error *error);
bool qp_set_enter_rtr(struct qp_set *qps, struct rc_qp *qp, const struct handshake_qp *remote,
		      uint32_t mtu_code, struct error *error);
bool qp_set_enter_rts(struct qp_set *qps, struct rc_qp *qp, struct error *error);
enum qp_state qp_set_query_state(const struct rc_qp *qp);

bool qp_set_post_receive(struct qp_set *qps, struct rc_qp *qp, struct error *error);
/* The first @size bytes of the outbox. */
bool qp_set_post_send(struct qp_set *qps, struct rc_qp *qp, uint32_t size, struct error *error);
/* Applies the completions that have come to their lanes. Returns their number, or -1. */
int qp_set_poll(struct qp_set *qps, struct error *error);
/* Likewise, but if there is none it sleeps until one comes, for at most @timeout_ms. */
int qp_set_poll_or_sleep(struct qp_set *qps, int timeout_ms, struct error *error);

/* Puts the lane's QP in front of @error's text. Returns false. */
bool qp_set_name_in_error(struct qp_set *qps, const struct rc_qp *qp, struct error *error);

#endif
