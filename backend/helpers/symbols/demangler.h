/*
 * Demangles C++ symbols with binutils' c++filt, which runs as a child with limits of its own: a
 * crafted symbol of 230 bytes expands to over 100 MB. libstdc++'s demangler would not do, because
 * it fails on _Float16, on bfloat16 and on symbols of over 1,024 bytes.
 */
#ifndef HELPERS_SYMBOLS_DEMANGLER_H
#define HELPERS_SYMBOLS_DEMANGLER_H

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is ready. It starts c++filt when that is first needed. */
struct demangler {
	pid_t pid; /* 0 while none runs */
	int fd;
	int failures;
};

/* Writes the demangled name, or else @symbol as it is. Either is cut to fit. */
void demangler_run(struct demangler *demangler, const char *symbol, char *name, size_t size);
void demangler_stop(struct demangler *demangler);

#endif
