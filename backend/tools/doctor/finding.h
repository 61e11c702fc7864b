#ifndef TOOLS_DOCTOR_FINDING_H
#define TOOLS_DOCTOR_FINDING_H

#include "qos/check.h"
#include "qos/error.h"

struct finding {
	enum check_state state;
	char text[600]; /* "what was found; fix", like an error's */
};

PRINTF_LIKE(2) struct finding finding_format(enum check_state state, const char *format, ...);

/* Cuts the text in two, and points into it. */
struct check finding_to_check(struct finding *finding, const char *name);

#endif
