/* A probe's message: its sequence number, then a pattern that follows from it. */
#ifndef HELPERS_VERBS_PAYLOAD_H
#define HELPERS_VERBS_PAYLOAD_H

#include "qos/probe.h"

/* @size is from PROBE_MIN_BYTES to PROBE_MAX_BYTES. */
void payload_fill(uint8_t *bytes, uint32_t size, uint32_t sequence);
/* Whether the @length bytes that came are that message. */
bool payload_check(const uint8_t *bytes, uint32_t length, uint32_t size, uint32_t sequence,
		   struct error *error);

#endif
