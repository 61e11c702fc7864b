#ifndef HOLD_PROTOCOL_ERROR_TEXT_H
#define HOLD_PROTOCOL_ERROR_TEXT_H

#include "hold/protocol/types.h"

#define EXPLAIN_SIZE 320

/* The outcome for that process as "cause; fix", or "" for HOLD_OK. Returns @text. */
const char *explain_outcome(struct hold_outcome outcome, pid_t pid, char text[EXPLAIN_SIZE]);

#endif
