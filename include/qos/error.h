/*
 * How a function reports a failure: it fills in a struct error with a text for the operator and the
 * exit status that the failure stands for.
 */
#ifndef QOS_ERROR_H
#define QOS_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* These are the exit statuses of our programs. */
enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_REFUSED = 3, /* before anything was touched */
};

struct error {
	enum status status;
	char text[512]; /* "cause; fix", safe to print */
};

/* Fills in @error. It returns false, so that a function can end with `return error_set(...)`. */
PRINTF_LIKE(3) bool error_set(struct error *error, enum status status, const char *format, ...);
/* Puts the formatted text and ": " in front of the text of @error. It also returns false. */
PRINTF_LIKE(2) bool error_prefix(struct error *error, const char *format, ...);

#endif
