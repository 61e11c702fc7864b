/* The result of one check, which is one line in the report of `doctor` or `selftest`. */
#ifndef QOS_CHECK_H
#define QOS_CHECK_H

#include "qos/optional.h"

enum check_state {
	CHECK_UNKNOWN,
	CHECK_OK,
	CHECK_WARNING,
	CHECK_FAILED, /* suspending cannot work */
	CHECK_STATES
};
extern const struct enum_names check_state_names;

/* The strings are safe to print. The members are also the keys in `doctor --json`. */
struct check {
	const char *name;
	enum check_state state;
	const char *finding;
	const char *fix;    /* NULL if there is nothing to do */
	struct opt_int pid; /* of the job that a check of `doctor` is about */
};

#endif
