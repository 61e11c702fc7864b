/* A probe's RC QPs, each with its buffers, on one protection domain and one CQ. */
#ifndef HELPERS_VERBS_QP_SET_H
#define HELPERS_VERBS_QP_SET_H

#include "helpers/verbs/local_port.h"

/* Loopback pairs each QP with a second one. */
#define LANES_MAX (2 * PROBE_MAX_QPS)

struct lane {
	struct ibv_qp *qp;
	uint32_t psn;
	struct opt_int rqpn;
	uint8_t *outbox, *inbox;
	uint32_t inline_bytes;

	bool is_sending, has_mail;
	uint32_t mail_bytes;
	int64_t mail_ns; /* when its completion was seen */
};

/* Start with it zeroed. Whatever fails notes in @fault what is known of the culprit. */
struct lanes {
	const struct adapter *adapter;
	struct ibv_pd *domain;
	struct ibv_mr *region;
	struct ibv_comp_channel *channel;
	struct ibv_cq *completions;
	uint8_t *buffers;
	struct lane items[LANES_MAX];
	size_t count;
	struct probe_failure fault;
};

bool lanes_create(struct lanes *lanes, const struct adapter *adapter, size_t count,
		  struct error *error);
void lanes_destroy(struct lanes *lanes);

/* RESET to INIT, with the receives posted; to RTR; to RTS. */
bool lanes_initialize(struct lanes *lanes, struct lane *lane, struct error *error);
bool lanes_connect(struct lanes *lanes, struct lane *lane, const struct exchange_record *remote,
		   uint32_t mtu_code, struct error *error);
bool lanes_start(struct lanes *lanes, struct lane *lane, struct error *error);
enum qp_state lanes_state(const struct lane *lane);

bool lanes_post_receive(struct lanes *lanes, struct lane *lane, struct error *error);
/* The first @size bytes of the outbox. */
bool lanes_post_send(struct lanes *lanes, struct lane *lane, uint32_t size, struct error *error);
/* Applies the completions that have come to their lanes. Returns their number, or -1. */
int lanes_poll(struct lanes *lanes, struct error *error);
/* Likewise, but if there is none it sleeps until one comes, for at most @timeout_ms. */
int lanes_poll_or_sleep(struct lanes *lanes, int timeout_ms, struct error *error);

/* Puts the lane's QP in front of @error's text. Returns false. */
bool lanes_blame(struct lanes *lanes, const struct lane *lane, struct error *error);

#endif
