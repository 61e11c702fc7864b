/*
 * The parts of an AQL queue's memory that the firmware reads, for a build without ROCr's headers.
 * tests/kernel/test_read_index.py checks them against those headers and against LLVM's assembler.
 */
#ifndef HELPERS_KMT_AQL_ABI_H
#define HELPERS_KMT_AQL_ABI_H

#include <stdint.h>

#define AQL_TYPE_MASK 0xff
#define AQL_TYPE_INVALID 1
/* This is a dispatch that waits for the packet before it, with fences for the whole system. */
#define AQL_ORDERED_DISPATCH 0x1502
#define AQL_QUEUE_TAKES_DISPATCHES 1
#define AQL_QUEUE_HAS_WIDE_POINTERS 2
#define AQL_SIGNAL_USER 1

/* These are the instructions "s_sleep 127", which waits about 8,000 clocks, and "s_endpgm". */
#define GFX9_SLEEP 0xbf8e007f
#define GFX9_END 0xbf810000
#define GFX11_SLEEP 0xbf83007f
#define GFX11_END 0xbfb00000

/* ROCr's amd_queue_t. The firmware finds its start from the read index and the word after it. */
struct aql_control {
	uint32_t type, features;
	uint64_t ring, doorbell_signal;
	uint32_t slots, unused_1[7];
	uint64_t write_index;
	uint32_t unused_2[2], last_cu, last_wave, unused_3[12];
	uint64_t read_index;
	uint32_t read_index_offset, unused_4[10], properties, unused_5[18];
};

/* ROCr's hsa_kernel_dispatch_packet_t. */
struct aql_dispatch {
	uint16_t header, dimensions, workgroup[3], unused_1;
	uint32_t grid[3], unused_2[2];
	uint64_t kernel, unused_3[2], completion_signal;
};

/* ROCr's amd_signal_t. A packet that completes takes 1 from the value. */
struct aql_signal {
	int64_t kind, value, unused[6];
};

/* ROCr's amd_kernel_code_t begins like this. With the rest zero, a kernel gets the least of all. */
struct aql_kernel {
	uint32_t unused_1[4];
	int64_t code_offset; /* from this struct to the code, which is aligned to 256 bytes */
	uint32_t unused_2[10];
};

#endif
