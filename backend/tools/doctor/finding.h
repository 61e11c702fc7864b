/* What one check of `doctor` or `selftest` returns: a state, and a text that may end in a fix. */
#ifndef TOOLS_DOCTOR_FINDING_H
#define TOOLS_DOCTOR_FINDING_H

#include "qos/check.h"
#include "qos/error.h"

struct finding {
	enum check_state state;
	char text[600]; /* "what was found; fix", like an error's */
};

PRINTF_LIKE(2) struct finding finding_format(enum check_state state, const char *format, ...);

/*
 * Splits the text at its first "; " into the finding and the fix, unless the state is CHECK_OK.
 * This changes @finding, and the result points into it.
 */
struct check finding_to_check(struct finding *finding, const char *name);

#endif
