/* Failures travel as text for the operator plus the exit status that they stand for. */
#ifndef QOS_ERROR_H
#define QOS_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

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

/* Both return false, so that a failing function can end with `return error_set(...)`. */
PRINTF_LIKE(3) bool error_set(struct error *error, enum status status, const char *format, ...);
/* Puts "CONTEXT: " in front of the text. */
PRINTF_LIKE(2) bool error_prefix(struct error *error, const char *format, ...);

#endif
