/*
 * Helpers that the fuzz targets share. Each target is a fuzz_NAME.c, and its seeds and past
 * findings are in seeds/NAME.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "support/scratch_tree.h"

/* Each target defines this, and libFuzzer calls it with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Returns a writable, aligned copy with a NUL after it, which the caller frees. */
char *fuzz_copy(const uint8_t *bytes, size_t size);

/* Feeds the bytes to @lines in two pieces, so that a line can straddle them. */
void fuzz_feed(struct lines *lines, const uint8_t *bytes, size_t size);

/* Returns the path of a file that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Opens the scratch tree, which is removed at exit, and returns its descriptor. */
int fuzz_open_tree(void);

/* Aborts unless the text is safe to print. */
void fuzz_check_clean(const char *text);

#endif
