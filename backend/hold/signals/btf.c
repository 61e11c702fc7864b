/* The format is described in the kernel's Documentation/bpf/btf.rst. */
#include "hold/signals/btf.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "qos/memory.h"

#define BTF_MAGIC 0xeB9F
#define KIND_STRUCT 4
/* In a struct with bit fields, the top 8 bits of a member's offset hold its width. */
#define BIT_OFFSET_MASK 0xffffff

struct btf_file_header {
	uint16_t magic, version_and_flags;
	uint32_t header_bytes, types_offset, types_bytes, names_offset, names_bytes;
};

struct btf_type_header {
	uint32_t name, info, size;
};

struct btf_struct_member {
	uint32_t name, type, bit_offset;
};

/* For each kind of type, the bytes that follow its header: once, and for each of its items. */
static const struct {
	uint8_t once, per_item;
} trailing_bytes[] = {
	[1] = { 4, 0 },	  /* integer */
	[3] = { 12, 0 },  /* array */
	[4] = { 0, 12 },  /* struct */
	[5] = { 0, 12 },  /* union */
	[6] = { 0, 8 },	  /* enum */
	[13] = { 0, 8 },  /* function prototype */
	[14] = { 4, 0 },  /* variable */
	[15] = { 0, 12 }, /* data section */
	[17] = { 4, 0 },  /* declaration tag */
	[19] = { 0, 12 }, /* 64-bit enum */
};

static bool name_equals(FILE *file, const struct btf_file_header *header, uint32_t name,
			const char *wanted)
{
	char text[64];
	size_t size = strlen(wanted) + 1;
	off_t offset = (off_t)header->header_bytes + header->names_offset + name;

	return size <= sizeof(text) && pread(fileno(file), text, size, offset) == (ssize_t)size &&
	       memcmp(text, wanted, size) == 0;
}

static int find_member(FILE *file, const struct btf_file_header *header, uint32_t count,
		       const char *wanted)
{
	struct btf_struct_member member;

	while (count-- && fread(&member, sizeof(member), 1, file) == 1)
		if (name_equals(file, header, member.name, wanted))
			return (int)(member.bit_offset & BIT_OFFSET_MASK) / 8;
	return -ENODATA;
}

static int find_struct(FILE *file, const char *type_name, const char *member)
{
	struct btf_file_header header;
	struct btf_type_header type;
	long start;

	if (fread(&header, sizeof(header), 1, file) != 1 || header.magic != BTF_MAGIC)
		return -ENODATA;
	start = (long)header.header_bytes + header.types_offset;
	for (long at = start; at < start + header.types_bytes;) {
		if (fseek(file, at, SEEK_SET) || fread(&type, sizeof(type), 1, file) != 1)
			break;
		uint32_t kind = type.info >> 24 & 0x1f, items = type.info & 0xffff;

		/* The size of a kind from a later kernel is unknown, so nothing after it is safe.
		 */
		if (kind >= ARRAY_SIZE(trailing_bytes))
			break;
		if (kind == KIND_STRUCT && name_equals(file, &header, type.name, type_name))
			return find_member(file, &header, items, member);
		at += (long)sizeof(type) + trailing_bytes[kind].once +
		      (long)trailing_bytes[kind].per_item * items;
	}
	return -ENODATA;
}

int btf_member_offset(const char *path, const char *type, const char *member)
{
	FILE *file = fopen(path, "re");
	int offset;

	if (!file)
		return -errno;
	offset = find_struct(file, type, member);
	fclose(file);
	return offset;
}
