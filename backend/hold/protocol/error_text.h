#ifndef HOLD_PROTOCOL_ERROR_TEXT_H
#define HOLD_PROTOCOL_ERROR_TEXT_H

#include "hold/protocol/types.h"

#define HOLD_ERROR_TEXT_SIZE 320

/* The outcome for that process as "cause; fix", or "" for HOLD_OK. Returns @text. */
const char *hold_error_text(struct hold_outcome outcome, pid_t pid,
			    char text[HOLD_ERROR_TEXT_SIZE]);

#endif
