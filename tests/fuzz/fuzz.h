/* What the fuzz targets share. Each is a fuzz_NAME.c, with seeds and findings in seeds/NAME. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "support/scratch_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A writable, aligned copy with a NUL after it; release it with free(). */
char *fuzz_copy(const uint8_t *bytes, size_t size);

/* In two pieces, so that a line can straddle them. */
void fuzz_feed(struct lines *lines, const uint8_t *bytes, size_t size);

/* The path of a file that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Opens the scratch tree, until the program ends. */
int fuzz_open_tree(void);

/* Fails unless the text is safe to print. */
void fuzz_check_clean(const char *text);

#endif
