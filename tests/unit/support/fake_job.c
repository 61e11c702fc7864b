#include "support/fake_job.h"

#include <assert.h>
#include <elf.h>
#include <link.h>
#include <string.h>

#include "qos/memory.h"

#define SYMBOL_BYTES 64

static bool read_piece(struct job_reader *reader, uint64_t address, void *bytes, size_t size)
{
	struct fake_job *job = CONTAINER_OF(reader, struct fake_job, reader);
	uint64_t offset = address - FAKE_JOB_BASE;

	assert(size <= 2048);
	job->reads++;
	if (offset > job->size || size > job->size - offset)
		return false;
	memcpy(bytes, job->bytes + offset, size);
	return true;
}

void fake_job_poke(struct fake_job *job, uint64_t address, const void *bytes, size_t size)
{
	assert(address - FAKE_JOB_BASE + size <= job->size);
	memcpy(job->bytes + (address - FAKE_JOB_BASE), bytes, size);
}

/* Returns the address of the new bytes. They are zeros if @bytes is NULL. */
static uint64_t append(struct fake_job *job, const void *bytes, size_t size)
{
	uint64_t address = FAKE_JOB_BASE + job->size;

	for (size_t i = 0; i < size; i++)
		*ARRAY_PUSH(job->bytes, job->size) = bytes ? ((const unsigned char *)bytes)[i] : 0;
	return address;
}

/* As in real images, the runtime has a GNU hash table and addresses, and a code object neither. */
static struct fake_object append_image(struct fake_job *job, const char *const symbols[],
				       bool is_runtime)
{
	const Elf64_Ehdr header = { .e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64 },
				    .e_phoff = sizeof(header),
				    .e_phentsize = sizeof(Elf64_Phdr),
				    .e_phnum = 1 };
	struct fake_object object = { .base = append(job, &header, sizeof(header)) };
	uint64_t segment = append(job, NULL, sizeof(Elf64_Phdr));
	uint64_t bias = is_runtime ? 0 : object.base;
	uint32_t count = 0, name_offset = 1;

	while (symbols[count])
		count++;
	object.kernel = append(job, NULL, (size_t)count * SYMBOL_BYTES);
	uint64_t table = append(job, NULL, sizeof(Elf64_Sym));

	for (uint64_t i = 0; i < count; i++) {
		const Elf64_Sym symbol = { name_offset, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
					   .st_shndx = 1,
					   .st_value =
						   object.kernel - object.base + i * SYMBOL_BYTES,
					   .st_size = SYMBOL_BYTES };

		append(job, &symbol, sizeof(symbol));
		name_offset += (uint32_t)strlen(symbols[i]) + 1;
	}
	object.names = append(job, NULL, 1);
	for (uint32_t i = 0; i < count; i++)
		append(job, symbols[i], strlen(symbols[i]) + 1);
	const uint32_t classic[] = { 1, count + 1 }, gnu[] = { 1, 1, 0, 0, 1 };

	object.hash_table =
		is_runtime ? append(job, gnu, sizeof(gnu)) : append(job, classic, sizeof(classic));
	for (uint32_t i = 0; is_runtime && i < count; i++)
		append(job, &(uint32_t){ i + 1 == count }, sizeof(uint32_t));
	const Elf64_Dyn dynamic[] = {
		{ DT_SYMTAB, { table - bias } },
		{ DT_STRTAB, { object.names - bias } },
		{ DT_STRSZ, { name_offset } },
		{ is_runtime ? DT_GNU_HASH : DT_HASH, { object.hash_table - bias } },
	};
	const Elf64_Phdr place = { PT_DYNAMIC, .p_filesz = sizeof(dynamic),
				   .p_vaddr = append(job, dynamic, sizeof(dynamic)) - object.base };

	fake_job_poke(job, segment, &place, sizeof(place));
	return object;
}

void fake_job_init_from(struct fake_job *job, const void *bytes, size_t size)
{
	*job = (struct fake_job){ .reader.read_piece = read_piece };
	append(job, bytes, size);
}

void fake_job_init(struct fake_job *job)
{
	fake_job_init_from(job, NULL, 0);
	job->r_debug = append_image(job, (const char *[]){ "other", "_amdgpu_r_debug", NULL }, true)
			       .kernel +
		       SYMBOL_BYTES;
	fake_job_poke(job, job->r_debug, &(int){ 10 }, sizeof(int));
}

struct fake_object fake_job_load(struct fake_job *job, const char *const symbols[])
{
	struct fake_object object = append_image(job, symbols, false);

	object.link = append(job, NULL, sizeof(struct link_map));
	fake_job_poke(job, object.link + offsetof(struct link_map, l_addr), &object.base, 8);
	fake_job_poke(job, object.link + offsetof(struct link_map, l_prev), &job->last_link, 8);
	fake_job_poke(job,
		      job->last_link ? job->last_link + offsetof(struct link_map, l_next)
				     : job->r_debug + offsetof(struct r_debug, r_map),
		      &object.link, 8);
	job->last_link = object.link;
	return object;
}
