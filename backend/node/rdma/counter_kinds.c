#include "node/rdma/counter_kinds.h"

#include <string.h>

#include "node/rdma/nldev.h"
#include "qos/memory.h"
#include "qos/text.h"

/* In every list, each name stands between spaces. */
static const char *const throughput_names[] = {
	[THROUGHPUT_TX_BYTES] = " port_xmit_data tx_bytes tx_rdma_ucast_bytes ",
	[THROUGHPUT_RX_BYTES] = " port_rcv_data rx_bytes rx_rdma_ucast_bytes ",
	[THROUGHPUT_TX_PACKETS] = " port_xmit_packets tx_pkts tx_rdma_ucast_pkts sent_pkts ",
	[THROUGHPUT_RX_PACKETS] = " port_rcv_packets rx_pkts rx_rdma_ucast_pkts rcvd_pkts ",
};

/*
 * Counters of ordinary work are listed as traffic, or they would be shown as unknown counters that
 * rise. A name that two drivers share is listed once, under the first.
 */
// clang-format off
static const struct {
	enum counter_kind kind;
	const char *names;
} kinds[] = {
	/* These are InfiniBand's own, in the folder counters/. */
	{ COUNTER_TRAFFIC,	" unicast_rcv_packets unicast_xmit_packets multicast_rcv_packets"
				" multicast_xmit_packets " },
	{ COUNTER_CONGESTION,	" port_xmit_wait " },
	{ COUNTER_LOSS,		" port_rcv_errors port_xmit_discards port_rcv_switch_relay_errors"
				" port_rcv_constraint_errors port_xmit_constraint_errors"
				" VL15_dropped " },
	{ COUNTER_LINK,		" symbol_error link_error_recovery link_downed"
				" local_link_integrity_errors port_rcv_remote_physical_errors"
				" excessive_buffer_overrun_errors " },

	/* These are mlx5's. */
	{ COUNTER_TRAFFIC,	" rx_write_requests rx_read_requests rx_atomic_requests"
				" rx_dct_connect rdma_tx_bytes rdma_tx_packets rdma_rx_bytes"
				" rdma_rx_packets " },
	{ COUNTER_FLUSH,	" req_cqe_flush_error resp_cqe_flush_error " },
	{ COUNTER_CONGESTION,	" np_ecn_marked_roce_packets np_cnp_sent rp_cnp_handled"
				" rp_cnp_ignored cc_rx_ce_pkts cc_rx_cnp_pkts cc_tx_cnp_pkts"
				" roce_slow_restart roce_slow_restart_cnps"
				" roce_slow_restart_trans " },
	{ COUNTER_LOSS,		" out_of_sequence packet_seq_err implied_nak_seq_err"
				" duplicate_request " },
	{ COUNTER_TIMEOUT,	" local_ack_timeout_err roce_adp_retrans roce_adp_retrans_to " },
	{ COUNTER_RNR,		" rnr_nak_retry_err out_of_buffer " },
	{ COUNTER_LINK,		" rx_icrc_encapsulated " },
	{ COUNTER_ERROR,	" req_cqe_error resp_cqe_error resp_local_length_error"
				" resp_remote_access_errors " },
	{ COUNTER_FATAL,	" req_remote_access_errors req_remote_invalid_request " },
	{ COUNTER_EXHAUSTED,	" req_transport_retries_exceeded req_rnr_retries_exceeded " },

	/* These are bnxt_re's. */
	{ COUNTER_TRAFFIC,	" tx_atomic_req tx_read_req tx_read_resp tx_write_req tx_send_req"
				" rx_atomic_req rx_read_req rx_read_resp rx_write_req rx_send_req"
				" tx_roce_only_pkts tx_roce_only_bytes rx_roce_only_pkts"
				" rx_roce_only_bytes rx_roce_good_pkts rx_roce_good_bytes"
				" rx_good_pkts rx_good_bytes " },
	{ COUNTER_CONGESTION,	" rx_ecn_marked_pkts tx_cnp_pkts rx_cnp_pkts np_cnp_pkts " },
	{ COUNTER_LOSS,		" oos_drop_count seq_err_naks_rcvd missing_resp dup_req"
				" rx_roce_errors rx_roce_discards tx_roce_errors"
				" tx_roce_discards " },
	{ COUNTER_TIMEOUT,	" to_retransmits " },
	{ COUNTER_RNR,		" rnr_naks_rcvd rx_out_of_buffer " },
	{ COUNTER_ERROR,	" recoverable_errors res_exceed_max res_length_mismatch"
				" res_exceeds_wqe res_opcode_err res_rx_invalid_rkey"
				" res_rx_domain_err res_rx_no_perm res_rx_range_err"
				" res_tx_invalid_rkey res_tx_domain_err res_tx_no_perm"
				" res_tx_range_err res_irrq_oflow res_unsup_opcode"
				" res_unaligned_atomic res_rem_inv_err res_srq_err res_cmp_err"
				" res_invalid_dup_rkey res_wqe_format_err res_cq_load_err"
				" res_srq_load_err " },
	{ COUNTER_FATAL,	" unrecoverable_err bad_resp_err local_qp_op_err"
				" local_protection_err mem_mgmt_op_err remote_invalid_req_err"
				" remote_access_err remote_op_err res_mem_err res_tx_pci_err"
				" res_rx_pci_err " },
	{ COUNTER_EXHAUSTED,	" max_retry_exceeded " },

	/* These are ionic's. Its firmware really writes "outouf". */
	{ COUNTER_TRAFFIC,	" tx_rdma_mcast_bytes tx_rdma_mcast_pkts rx_rdma_mcast_bytes"
				" rx_rdma_mcast_pkts tx_rdma_ccl_cts_bytes tx_rdma_ccl_cts_pkts"
				" rx_rdma_ccl_cts_bytes rx_rdma_ccl_cts_pkts " },
	{ COUNTER_FLUSH,	" req_rx_cqe_flush resp_rx_cqe_flush " },
	{ COUNTER_CONGESTION,	" rx_rdma_ecn_pkts tx_rdma_cnp_pkts rx_rdma_cnp_pkts " },
	{ COUNTER_LOSS,		" resp_rx_outouf_seq req_rx_pkt_seq_err req_rx_impl_nak_seq_err"
				" resp_tx_pkt_seq_err tx_rdma_retx_pkts tx_rdma_retx_bytes"
				" req_rx_dup_response resp_rx_dup_request rx_rdma_mtu_discard_pkts"
				" resp_rx_ccl_cts_outouf_seq tx_rdma_ccl_cts_retx_pkts"
				" tx_rdma_ccl_cts_retx_bytes " },
	{ COUNTER_TIMEOUT,	" tx_rdma_ack_timeout tx_rdma_ccl_cts_ack_timeout " },
	{ COUNTER_RNR,		" req_rx_rnr_retry_err resp_rx_outof_buf resp_tx_rnr_retry_err " },
	{ COUNTER_ERROR,	" req_rx_cqe_err req_rx_inval_pkts resp_rx_cqe_err"
				" resp_rx_loc_len_err resp_rx_inval_request resp_rx_loc_oper_err"
				" resp_rx_outof_atomic resp_rx_s0_table_err resp_tx_rmt_acc_err"
				" resp_tx_rmt_inval_req_err resp_tx_rmt_oper_err"
				" resp_tx_loc_sgl_inv_err " },
	{ COUNTER_FATAL,	" req_rx_rmt_acc_err req_rx_rmt_req_err req_rx_oper_err"
				" req_tx_loc_acc_err req_tx_loc_oper_err req_tx_mem_mgmt_err"
				" req_tx_loc_sgl_inv_err " },
	{ COUNTER_EXHAUSTED,	" req_tx_retry_excd_err " },

	/* These are rxe's. */
	{ COUNTER_TRAFFIC,	" rdma_sends rdma_recvs ack_deferred " },
	{ COUNTER_LOSS,		" out_of_seq_request rcvd_seq_err send_err " },
	{ COUNTER_TIMEOUT,	" completer_retry_err " },
	{ COUNTER_RNR,		" rcvd_rnr_err send_rnr_err " },
	{ COUNTER_EXHAUSTED,	" retry_exceeded_err retry_rnr_exceeded_err " },
};

/* InfiniBand's counters stop at their highest value, and its error counters have few bits. */
static const struct {
	int64_t ceiling;
	const char *names;
} narrow_counters[] = {
	{ 0xf,		" local_link_integrity_errors excessive_buffer_overrun_errors " },
	{ UINT8_MAX,	" link_error_recovery link_downed port_xmit_constraint_errors"
			" port_rcv_constraint_errors " },
	{ UINT16_MAX,	" symbol_error port_rcv_errors port_rcv_remote_physical_errors"
			" port_rcv_switch_relay_errors port_xmit_discards VL15_dropped " },
};
// clang-format on

enum counter_severity rdma_severity_of(enum counter_kind kind)
{
	static const enum counter_severity severities[] = {
		[COUNTER_OTHER] = SEVERITY_INFO,      [COUNTER_FLUSH] = SEVERITY_INFO,
		[COUNTER_CONGESTION] = SEVERITY_INFO, [COUNTER_LOSS] = SEVERITY_WARNING,
		[COUNTER_TIMEOUT] = SEVERITY_WARNING, [COUNTER_RNR] = SEVERITY_WARNING,
		[COUNTER_LINK] = SEVERITY_WARNING,    [COUNTER_ERROR] = SEVERITY_WARNING,
		[COUNTER_FATAL] = SEVERITY_ALARM,     [COUNTER_EXHAUSTED] = SEVERITY_ALARM,
	};

	return severities[kind];
}

static bool is_among(const char *name, const char *names)
{
	char word[RDMA_NAME_SIZE + 2];

	return strstr(names, text_format(word, sizeof(word), " %s ", name)) != NULL;
}

struct counter_meaning classify_counter(const char *name)
{
	/* mlx5 repeats its names after this prefix on a port that stands for a virtual function. */
	const char *unprefixed = text_after(name, "vport_");
	struct counter_meaning meaning = {
		.is_gauge = text_after(name, "active_") || text_after(name, "watermark_") ||
			    text_equal(name, "db_fifo_register"),
		.ceiling = UINT32_MAX,
	};

	for_each(row, kinds, ARRAY_SIZE(kinds))
		if (is_among(unprefixed ? unprefixed : name, row->names))
			meaning.kind = row->kind;
	for (unsigned figure = THROUGHPUT_TX_BYTES; figure <= THROUGHPUT_RX_PACKETS; figure++) {
		if (is_among(name, throughput_names[figure])) {
			meaning.kind = COUNTER_TRAFFIC;
			meaning.figure = figure;
		}
	}
	for_each(row, narrow_counters, ARRAY_SIZE(narrow_counters))
		if (is_among(name, row->names))
			meaning.ceiling = row->ceiling;
	return meaning;
}
