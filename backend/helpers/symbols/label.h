/*
 * Shortens a demangled kernel name, which can have thousands of characters, to a label. The label
 * has no return type, namespaces or parameters, and is cut after a word if it is still too long:
 * "void at::native::fill<float, 4>(float*)" becomes "fill<float, 4>".
 */
#ifndef HELPERS_SYMBOLS_LABEL_H
#define HELPERS_SYMBOLS_LABEL_H

#include "node/kernel_names/symbols_protocol.h"

/* @label is safe to print, and is empty only if @name is. */
void label_make(const char *name, char label[SYMBOLS_LABEL_BYTES]);

#endif
