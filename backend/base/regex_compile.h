/*
 * The only way in which we compile a regex. glibc's regcomp() and regexec() can crash on a short
 * pattern, or take exponential time and memory, so such patterns are refused before glibc sees
 * them. The limits are in qos/limits.h.
 */
#ifndef BASE_REGEX_COMPILE_H
#define BASE_REGEX_COMPILE_H

#include <regex.h>

#include "qos/error.h"

/* Compiles a POSIX extended regex, which regfree() frees. @flags is 0 or REG_NOSUB. */
bool regex_compile(regex_t *regex, const char *pattern, int flags, struct error *error);

#endif
