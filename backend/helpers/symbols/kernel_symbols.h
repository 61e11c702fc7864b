/*
 * Finds the symbols of kernels in a job's code objects. A dispatch packet's kernel_object is the
 * address of the kernel's descriptor, whose symbol is the kernel's own with ".kd" after it.
 */
#ifndef HELPERS_SYMBOLS_KERNEL_SYMBOLS_H
#define HELPERS_SYMBOLS_KERNEL_SYMBOLS_H

#include "node/kernel_names/symbols_protocol.h"

struct kernel_symbol {
	uint64_t address;
	struct job_checksum sources[SYMBOLS_SOURCES];
	char name[SYMBOLS_NAME_BYTES]; /* still mangled, not empty, and without ".kd" */
};

typedef void kernel_symbol_handler(void *context, const struct kernel_symbol *symbol);

/* Calls @handle once for each kernel of @request that has a symbol. */
enum symbols_outcome kernel_symbols_find(struct job_reader *reader,
					 const struct symbols_request *request,
					 kernel_symbol_handler *handle, void *context);

#endif
