#ifndef HOLDERS_EXPLAIN_H
#define HOLDERS_EXPLAIN_H

#include "claims/terms.h"

#define EXPLAIN_SIZE 320

/* The outcome for that process as "cause; fix", or "" for HOLD_OK. Returns @text. */
const char *explain_outcome(struct hold_outcome outcome, pid_t pid, char text[EXPLAIN_SIZE]);

#endif
