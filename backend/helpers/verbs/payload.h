/*
 * Makes and verifies the messages that `rdma-probe` sends. A message is its sequence number
 * followed by a pattern that is computed from that number, so the receiver can check every byte.
 */
#ifndef HELPERS_VERBS_PAYLOAD_H
#define HELPERS_VERBS_PAYLOAD_H

#include "qos/probe.h"

/* Writes message number @sequence. @size is from PROBE_MIN_BYTES to PROBE_MAX_BYTES. */
void payload_fill(uint8_t *bytes, uint32_t size, uint32_t sequence);
/* Returns whether the @length bytes received are exactly what payload_fill() would write. */
bool payload_check(const uint8_t *bytes, uint32_t length, uint32_t size, uint32_t sequence,
		   struct error *error);

#endif
