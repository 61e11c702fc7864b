/*
 * Parses one line of the gate's protocol: "begin ID", "begin ID wait", "first ID", "token ID",
 * "whole ID", "discard ID" or "end ID". gputop-qos-gate(7) says what they mean. The line comes from
 * another program, so it may hold any bytes.
 */
#ifndef CONTROL_GATE_GATE_LINE_H
#define CONTROL_GATE_GATE_LINE_H

#include <stddef.h>

#include "control/governor/signals.h"

struct gate_line {
	enum request_step step;
	const char *id; /* it points into the parsed bytes, and does not end in a NUL */
	size_t id_length;
	bool waits; /* the client wants a reply once the offline queues are off the GPU */
};

enum gate_line_kind {
	GATE_LINE_STEP,
	GATE_LINE_BLANK,
	GATE_LINE_MALFORMED
};

/* Parses @bytes, which lack the end of the line. It fills in @line only for GATE_LINE_STEP. */
enum gate_line_kind gate_line_parse(const char *bytes, size_t length, struct gate_line *line);

#endif
