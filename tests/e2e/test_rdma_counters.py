"""Checks the kind of each NIC counter, and how a rise is shown, on made-up and captured sysfs."""
import json
import re
import tarfile

import pytest

from .consoles import open_view

# Each driver's names are in the order of its own list, not in that of the program's table.
KINDS = {
    "infiniband": """
        symbol_error=link port_rcv_errors=loss port_rcv_remote_physical_errors=link
        port_rcv_switch_relay_errors=loss link_error_recovery=link port_xmit_constraint_errors=loss
        port_rcv_constraint_errors=loss local_link_integrity_errors=link
        excessive_buffer_overrun_errors=link port_xmit_data=traffic unicast_rcv_packets=traffic
        link_downed=link port_xmit_discards=loss VL15_dropped=loss port_xmit_wait=congestion""",
    "mlx5": """
        rx_write_requests=traffic rx_dct_connect=traffic out_of_buffer=rnr out_of_sequence=loss
        duplicate_request=loss rnr_nak_retry_err=rnr packet_seq_err=loss implied_nak_seq_err=loss
        local_ack_timeout_err=timeout rp_cnp_ignored=congestion resp_local_length_error=error
        resp_cqe_error=error req_cqe_error=error req_remote_invalid_request=fatal
        req_remote_access_errors=fatal resp_remote_access_errors=error resp_cqe_flush_error=flush
        req_cqe_flush_error=flush req_transport_retries_exceeded=exhausted
        req_rnr_retries_exceeded=exhausted roce_adp_retrans=timeout roce_adp_retrans_to=timeout
        roce_slow_restart=congestion roce_slow_restart_cnps=congestion
        roce_slow_restart_trans=congestion rx_icrc_encapsulated=link cc_rx_ce_pkts=congestion
        cc_rx_cnp_pkts=congestion cc_tx_cnp_pkts=congestion vport_out_of_sequence=loss
        vport_req_cqe_error=error vport_brand_new=other""",
    "bnxt_re": """
        active_qps=other recoverable_errors=error tx_roce_errors=loss tx_roce_discards=loss
        rx_roce_errors=loss rx_roce_discards=loss to_retransmits=timeout seq_err_naks_rcvd=loss
        max_retry_exceeded=exhausted rnr_naks_rcvd=rnr missing_resp=loss unrecoverable_err=fatal
        bad_resp_err=fatal local_qp_op_err=fatal local_protection_err=fatal mem_mgmt_op_err=fatal
        remote_invalid_req_err=fatal remote_access_err=fatal remote_op_err=fatal dup_req=loss
        res_exceed_max=error res_length_mismatch=error res_exceeds_wqe=error res_opcode_err=error
        res_rx_invalid_rkey=error res_rx_domain_err=error res_rx_no_perm=error
        res_rx_range_err=error res_tx_invalid_rkey=error res_tx_domain_err=error
        res_tx_no_perm=error res_tx_range_err=error res_irrq_oflow=error res_unsup_opcode=error
        res_unaligned_atomic=error res_rem_inv_err=error res_mem_err=fatal res_srq_err=error
        res_cmp_err=error res_invalid_dup_rkey=error res_wqe_format_err=error res_cq_load_err=error
        res_srq_load_err=error res_tx_pci_err=fatal res_rx_pci_err=fatal oos_drop_count=loss
        tx_write_req=traffic rx_roce_good_bytes=traffic rx_out_of_buffer=rnr
        tx_cnp_pkts=congestion""",
    "ionic": """
        tx_rdma_ucast_bytes=traffic tx_rdma_ccl_cts_pkts=traffic req_rx_pkt_seq_err=loss
        req_rx_rnr_retry_err=rnr req_rx_rmt_acc_err=fatal req_rx_rmt_req_err=fatal
        req_rx_oper_err=fatal req_rx_impl_nak_seq_err=loss req_rx_cqe_err=error
        req_rx_cqe_flush=flush req_rx_dup_response=loss req_rx_inval_pkts=error
        req_tx_loc_acc_err=fatal req_tx_loc_oper_err=fatal req_tx_mem_mgmt_err=fatal
        req_tx_retry_excd_err=exhausted req_tx_loc_sgl_inv_err=fatal resp_rx_dup_request=loss
        resp_rx_outof_buf=rnr resp_rx_outouf_seq=loss resp_rx_cqe_err=error resp_rx_cqe_flush=flush
        resp_rx_loc_len_err=error resp_rx_inval_request=error resp_rx_loc_oper_err=error
        resp_rx_outof_atomic=error resp_tx_pkt_seq_err=loss resp_tx_rmt_inval_req_err=error
        resp_tx_rmt_acc_err=error resp_tx_rmt_oper_err=error resp_tx_rnr_retry_err=rnr
        resp_tx_loc_sgl_inv_err=error resp_rx_s0_table_err=error resp_rx_ccl_cts_outouf_seq=loss
        tx_rdma_ack_timeout=timeout tx_rdma_ccl_cts_ack_timeout=timeout tx_rdma_retx_bytes=loss
        tx_rdma_retx_pkts=loss tx_rdma_ccl_cts_retx_bytes=loss tx_rdma_ccl_cts_retx_pkts=loss
        rx_rdma_mtu_discard_pkts=loss""",
}


def write_counters(root, values):
    """Replaces each file whole, since the program may be reading it."""
    port = root / "sys/class/infiniband/nic0/ports/1"
    (port / "hw_counters").mkdir(parents=True, exist_ok=True)
    for name, text in {"state": "4: ACTIVE",
                       **{f"hw_counters/{name}": value for name, value in values.items()}}.items():
        (root / "next").write_text(f"{text}\n")
        (root / "next").replace(port / name)


def read_kinds(gputop, root):
    ports = gputop("--root", root, "snapshot", "--json").json()["rdma"]["ports"]
    return {counter["name"]: counter["kind"] for port in ports for counter in port["counters"]}


@pytest.mark.parametrize("driver", KINDS)
def test_each_counter_has_its_kind(gputop, tmp_path, driver):
    kinds = dict(pair.split("=") for pair in KINDS[driver].split())
    write_counters(tmp_path, dict.fromkeys(kinds, 1))
    assert read_kinds(gputop, tmp_path) == kinds


def test_every_counter_of_a_real_capture_is_known(gputop, samples, tmp_path):
    with tarfile.open(samples / "topology/drm-infiniband.tar.gz") as archive:
        archive.extractall(tmp_path)
    kinds = read_kinds(gputop, next(tmp_path.glob("**/sys/class")).parents[1])
    assert len(kinds) == 45 and "other" not in kinds.values()


def test_an_unknown_counter_that_rises_is_shown(gputop, tmp_path):
    # The congestion counters sort first, and are enough to fill a small screen's rows.
    names = ["cc_rx_ce_pkts", "cc_rx_cnp_pkts", "cc_tx_cnp_pkts", "np_cnp_sent", "rp_cnp_handled",
             "rp_cnp_ignored", "rx_write_requests", "unheard_of"]
    write_counters(tmp_path, dict.fromkeys(names + ["unheard_of_and_idle"], 0))
    recording = tmp_path / "recording"
    console = gputop.terminal("--root", tmp_path, "--record", recording, size=(80, 24))
    open_view(console, "RDMA")
    console.wait_for(re.compile("nic0 +ACTIVE"))
    rounds = iter(range(1, 10**9))

    def wait_while_rising(pattern):
        def is_shown(screen):
            write_counters(tmp_path, dict.fromkeys(names, next(rounds)))
            return re.search(pattern, screen)
        console.wait_until(is_shown)

    wait_while_rising(r"info +nic0 unheard_of .*: meaning unknown.*\n.*cc_rx_ce_pkts")
    wait_while_rising("nic0 +ACTIVE.* congestion")
    console.press("c")
    wait_while_rising(r"unheard_of .* info +meaning unknown")
    assert "known" not in console.wait_for("unheard_of_and_idle")
    console.press("q")
    assert console.wait_exit() == 0
    shots = [json.loads(line) for line in recording.read_text().splitlines()]
    risen = {(counter["name"], counter["kind"], counter["severity"])
             for shot in shots for port in shot["rdma"]["ports"] for counter in port["counters"]
             if counter["severity"] != "none" and counter["kind"] != "congestion"}
    assert risen == {("unheard_of", "other", "info")}
