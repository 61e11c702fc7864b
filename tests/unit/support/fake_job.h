/*
 * The memory of a job that has loaded AMD's runtime and some code objects, laid out as the real
 * ones are. A test builds it, may damage it, and then searches it for kernel names.
 */
#ifndef SUPPORT_FAKE_JOB_H
#define SUPPORT_FAKE_JOB_H

#include "node/kernel_names/job_reader.h"

/* The runtime's image begins here, and everything else follows it. */
#define FAKE_JOB_BASE UINT64_C(0x10000000)

struct fake_job {
	struct job_reader reader;
	unsigned char *bytes;
	size_t size;
	uint64_t r_debug, last_link;
	size_t reads;
};

struct fake_object {
	uint64_t base, link;
	uint64_t hash_table, names;
	uint64_t kernel; /* the address of its first symbol; each next one is 64 bytes on */
};

/* Starts with only the runtime. Release @job->bytes with free(). */
void fake_job_init(struct fake_job *job);
/* Starts with a copy of those bytes instead. */
void fake_job_init_from(struct fake_job *job, const void *bytes, size_t size);

/* Loads a code object that has those symbols, which end in NULL. */
struct fake_object fake_job_load(struct fake_job *job, const char *const symbols[]);
void fake_job_poke(struct fake_job *job, uint64_t address, const void *bytes, size_t size);

#endif
