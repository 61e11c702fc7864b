/*
 * Reads a job's memory in short pieces, by whatever means the caller has: gputop-qos reads
 * /proc/PID/mem, and gputop-qos-symbols asks gputop-qos.
 */
#ifndef NODE_KERNEL_NAMES_JOB_READER_H
#define NODE_KERNEL_NAMES_JOB_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "node/ring/job_memory.h"

struct job_reader {
	/* @size is at most JOB_READ_BYTES. It succeeds only if all of that was read. */
	bool (*read_piece)(struct job_reader *reader, uint64_t address, void *bytes, size_t size);
};

bool job_read(struct job_reader *reader, uint64_t address, void *bytes, size_t size);

/* Remembers what some bytes of the job were, so that a change can be noticed without parsing. */
struct job_checksum {
	uint64_t address, size, hash;
};

struct job_checksum job_checksum_of(uint64_t address, const void *bytes, size_t size);
/* Returns whether the job still has the bytes of all @count checksums. */
bool job_checksums_match(struct job_reader *reader, const struct job_checksum *checksums,
			 size_t count);

#endif
