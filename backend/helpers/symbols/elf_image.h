/*
 * Reads the dynamic symbols of an ELF image that is loaded in a job: AMD's runtime, or a GPU code
 * object. The file may have been deleted or never have existed, and a loaded image has no section
 * headers, so libelf cannot do this. Every count and address in the image may be a lie.
 */
#ifndef HELPERS_SYMBOLS_ELF_IMAGE_H
#define HELPERS_SYMBOLS_ELF_IMAGE_H

#include <elf.h>

#include "node/kernel_names/job_reader.h"

#define ELF_MOST_SYMBOLS (1 << 19)

struct elf_image {
	uint64_t symbols_address, names_address, names_size;
	Elf64_Sym *symbols; /* release with free() */
	size_t symbol_count;
};

/* Reads the image whose header is at @base. After a failure there is nothing to release. */
bool elf_image_read(struct elf_image *image, struct job_reader *reader, uint64_t base);

/* Fails if the symbol's name does not fit into @size bytes. */
bool elf_image_read_name(const struct elf_image *image, struct job_reader *reader,
			 const Elf64_Sym *symbol, char *name, size_t size);

/* Returns whether the symbol is data that the image defines, as a kernel's descriptor is. */
static inline bool elf_symbol_is_data(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF;
}

#endif
