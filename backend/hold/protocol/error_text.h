/* Puts the reason why a claim was refused or has ended into words for the operator. */
#ifndef HOLD_PROTOCOL_ERROR_TEXT_H
#define HOLD_PROTOCOL_ERROR_TEXT_H

#include "hold/protocol/types.h"

#define HOLD_ERROR_TEXT_SIZE 320

/* Writes "cause; fix" for process @pid, or "" for HOLD_OK, and returns @text. */
const char *hold_error_text(struct hold_outcome outcome, pid_t pid,
			    char text[HOLD_ERROR_TEXT_SIZE]);

#endif
