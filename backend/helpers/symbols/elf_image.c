#include "helpers/symbols/elf_image.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

#define MOST_SEGMENTS 64
#define MOST_DYNAMIC_ENTRIES 256
#define LONGEST_HASH_CHAIN 4096
/* Most names fit into one read of this size, and VRAM is slow to read. */
#define NAME_PIECE_BYTES 256

struct hash_tables {
	uint64_t classic, gnu; /* their addresses, or 0 */
};

struct gnu_hash_header {
	uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
};

static bool find_dynamic_segment(struct job_reader *reader, uint64_t base, Elf64_Phdr *dynamic)
{
	Elf64_Phdr segments[MOST_SEGMENTS];
	Elf64_Ehdr header;

	if (!job_read(reader, base, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phentsize != sizeof(*segments) ||
	    header.e_phnum > MOST_SEGMENTS ||
	    !job_read(reader, base + header.e_phoff, segments, header.e_phnum * sizeof(*segments)))
		return false;
	for_each(segment, segments, header.e_phnum)
		if (segment->p_type == PT_DYNAMIC) {
			*dynamic = *segment;
			return true;
		}
	return false;
}

static bool read_dynamic_table(struct elf_image *image, struct job_reader *reader, uint64_t base,
			       struct hash_tables *hashes)
{
	Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES];
	Elf64_Phdr segment;

	if (!find_dynamic_segment(reader, base, &segment))
		return false;
	size_t count = MIN(segment.p_filesz / sizeof(*entries), ARRAY_SIZE(entries));

	if (!job_read(reader, base + segment.p_vaddr, entries, count * sizeof(*entries)))
		return false;
	for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++) {
		uint64_t value = entries[i].d_un.d_val;
		/* glibc turns a library's offsets into addresses, but musl and ROCr do not. */
		uint64_t address = value < base ? base + value : value;

		if (entries[i].d_tag == DT_SYMTAB)
			image->symbols_address = address;
		else if (entries[i].d_tag == DT_STRTAB)
			image->names_address = address;
		else if (entries[i].d_tag == DT_STRSZ)
			image->names_size = value;
		else if (entries[i].d_tag == DT_HASH)
			hashes->classic = address;
		else if (entries[i].d_tag == DT_GNU_HASH)
			hashes->gnu = address;
	}
	return image->symbols_address && image->names_address;
}

/* A GNU hash table has no count. The last symbol ends the chain of the highest bucket. */
static bool count_by_gnu_hash(struct job_reader *reader, uint64_t address, uint64_t *count)
{
	struct gnu_hash_header header;
	uint64_t last = 0;

	if (!job_read(reader, address, &header, sizeof(header)) ||
	    header.bucket_count > ELF_MOST_SYMBOLS)
		return false;
	uint64_t buckets_address = address + sizeof(header) + header.bloom_words * sizeof(uint64_t);
	uint32_t *buckets = memory_alloc(header.bucket_count, sizeof(*buckets)), link;
	size_t bucket_bytes = header.bucket_count * sizeof(*buckets);
	bool has_buckets = job_read(reader, buckets_address, buckets, bucket_bytes);

	for_each(bucket, buckets, header.bucket_count)
		last = MAX(last, *bucket);
	free(buckets);
	*count = header.first_symbol;
	if (!has_buckets || last < header.first_symbol)
		return has_buckets;
	for (*count = last + 1; *count - last <= LONGEST_HASH_CHAIN; ++*count) {
		uint64_t offset = (*count - 1 - header.first_symbol) * sizeof(link);

		if (!job_read(reader, buckets_address + bucket_bytes + offset, &link, sizeof(link)))
			return false;
		if (link & 1)
			return true;
	}
	return false;
}

static bool count_symbols(struct job_reader *reader, const struct hash_tables *hashes,
			  uint64_t *count)
{
	uint32_t chain_count;

	if (!hashes->classic)
		return hashes->gnu && count_by_gnu_hash(reader, hashes->gnu, count);
	if (!job_read(reader, hashes->classic + sizeof(uint32_t), &chain_count, sizeof(uint32_t)))
		return false;
	*count = chain_count;
	return true;
}

bool elf_image_read(struct elf_image *image, struct job_reader *reader, uint64_t base)
{
	struct hash_tables hashes = { 0 };
	uint64_t count;

	*image = (struct elf_image){ 0 };
	if (!read_dynamic_table(image, reader, base, &hashes) ||
	    !count_symbols(reader, &hashes, &count) || count > ELF_MOST_SYMBOLS)
		return false;
	Elf64_Sym *symbols = memory_alloc(count, sizeof(*symbols));

	if (!job_read(reader, image->symbols_address, symbols, count * sizeof(*symbols))) {
		free(symbols);
		return false;
	}
	image->symbols = symbols;
	image->symbol_count = count;
	return true;
}

bool elf_image_read_name(const struct elf_image *image, struct job_reader *reader,
			 const Elf64_Sym *symbol, char *name, size_t size)
{
	if (symbol->st_name >= image->names_size)
		return false;
	size_t room = MIN(size, image->names_size - symbol->st_name);

	for (size_t done = 0; done < room; done += NAME_PIECE_BYTES) {
		size_t piece = MIN(room - done, NAME_PIECE_BYTES);

		if (!job_read(reader, image->names_address + symbol->st_name + done, name + done,
			      piece))
			return false;
		if (memchr(name + done, '\0', piece))
			return true;
	}
	return false;
}
