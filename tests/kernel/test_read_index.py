"""Checks the step of `selftest` that finds out when the GPU moves a queue's read index."""
import subprocess

import pytest

from support.paths import TOP

from . import kmt_builds
from .test_selftest import lines_of

LAYOUTS = {
    ("aql_control", "amd_queue_t"): {
        "features": "hsa_queue.features", "ring": "hsa_queue.base_address",
        "slots": "hsa_queue.size", "write_index": "write_dispatch_id", "last_cu": "max_cu_id",
        "last_wave": "max_wave_id", "read_index": "read_dispatch_id",
        "read_index_offset": "read_dispatch_id_field_base_byte_offset",
        "properties": "queue_properties"},
    ("aql_dispatch", "hsa_kernel_dispatch_packet_t"): {
        "dimensions": "setup", "workgroup": "workgroup_size_x", "grid": "grid_size_x",
        "kernel": "kernel_object", "completion_signal": "completion_signal"},
    ("aql_signal", "amd_signal_t"): {"kind": "kind", "value": "value"},
    ("aql_kernel", "amd_kernel_code_t"): {"code_offset": "kernel_code_entry_byte_offset"},
}
CONSTANTS = {
    "sizeof(struct aql_dispatch)": "sizeof(hsa_kernel_dispatch_packet_t)",
    "sizeof(struct aql_signal)": "sizeof(amd_signal_t)",
    "AQL_TYPE_INVALID": "HSA_PACKET_TYPE_INVALID",
    "AQL_ORDERED_DISPATCH": "(HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER"
                            " | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE"
                            " | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)",
    "AQL_QUEUE_TAKES_DISPATCHES": "HSA_QUEUE_FEATURE_KERNEL_DISPATCH",
    "AQL_QUEUE_HAS_WIDE_POINTERS": "AMD_QUEUE_PROPERTIES_IS_PTR64",
    "AQL_SIGNAL_USER": "AMD_SIGNAL_KIND_USER",
}


def assert_equal_in_c(pairs, rocm):
    headers = "stddef.h", "hsa/amd_hsa_queue.h", "hsa/amd_hsa_signal.h", "hsa/amd_hsa_kernel_code.h"
    source = "".join(f"#include <{name}>\n" for name in (*headers, "helpers/kmt/aql_abi.h"))
    source += "".join(f'static_assert({ours} == {theirs}, "{ours}");\n' for ours, theirs in pairs)
    subprocess.run(["c++", "-xc++", "-fsyntax-only", f"-I{rocm}/include", f"-I{TOP}/backend", "-"],
                   input=source, text=True, check=True)


def test_the_queue_is_laid_out_as_amds_headers_say(rocm):
    offsets = [(f"offsetof(struct {ours}, {our_member})", f"offsetof({theirs}, {their_member})")
               for (ours, theirs), members in LAYOUTS.items()
               for our_member, their_member in members.items()]
    assert_equal_in_c([*offsets, *CONSTANTS.items()], rocm)


def test_the_kernel_is_what_llvm_assembles(hip, rocm, tmp_path):
    pairs = []
    for chip in "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201":
        subprocess.run(["clang-19", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-xassembler",
                        "-c", "-o", tmp_path / "code.o", "-"],
                       input=b".ascii \"CODE\"\ns_sleep 127\ns_endpgm\n", check=True)
        code = (tmp_path / "code.o").read_bytes().split(b"CODE")[1]
        family = "GFX11" if int(chip[3:-2]) >= 11 else "GFX9"
        pairs += [(f"{family}_SLEEP", int.from_bytes(code[:4], "little")),
                  (f"{family}_END", int.from_bytes(code[4:8], "little"))]
    assert_equal_in_c(pairs, rocm)


@pytest.mark.parametrize("knob, value, state, text", [
    ("rig_index_stride", 8, "ok", "it moves late"),
    ("rig_early_release", 1, "warning", "it moves early"),
])
def test_selftest_finds_a_late_or_early_index(guest, rocm, knob, value, state, text):
    """test_selftest.py has the GPU whose index moves at completion."""
    guest.set_knob(knob, value)
    found = lines_of(guest.run(kmt_builds.with_version_6(guest, rocm), "selftest").stdout)
    assert found["read-index"][0] == state and found["read-index"][1].startswith(text)
