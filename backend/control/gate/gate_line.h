/* One line of the gate's protocol: "begin ID [wait]", "first ID", "token ID" or "end ID". */
#ifndef CONTROL_GATE_GATE_LINE_H
#define CONTROL_GATE_GATE_LINE_H

#include <stddef.h>

#include "control/governor/signals.h"

struct gate_line {
	enum request_step step;
	const char *id; /* within the bytes, and without a NUL */
	size_t id_length;
	bool waits;
};

enum gate_line_kind {
	GATE_LINE_STEP,
	GATE_LINE_BLANK,
	GATE_LINE_MALFORMED
};

/* Takes any bytes, without the line's end. @line counts only for GATE_LINE_STEP. */
enum gate_line_kind gate_line_parse(const char *bytes, size_t length, struct gate_line *line);

#endif
