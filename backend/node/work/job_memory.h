/*
 * Small reads of a job's memory, through /proc/PID/mem. The job chooses the addresses, so the reads
 * stay out of its device mappings, where reading a register can have effects. Every call here can
 * block for ever, on the job's memory lock or on a page that the job serves itself.
 */
#ifndef NODE_WORK_JOB_MEMORY_H
#define NODE_WORK_JOB_MEMORY_H

#include <stddef.h>

#include "qos/process_id.h"

/* The driver turns a read of a whole page of VRAM into a job for the GPU, and waits for it. */
#define JOB_MEMORY_LARGEST_READ 2048

struct address_range {
	uint64_t start, end;
};

/* To set one up, zero it and set fd to -1. */
struct job_memory {
	int fd;
	/* The mappings of devices other than a GPU's render node. */
	struct address_range *devices;
	size_t device_count;
	size_t reads; /* counts the calls of job_memory_read() */
};

/* Opens the memory afresh and lists its device mappings. On failure it sets errno. */
bool job_memory_open(struct job_memory *memory, int root_fd, struct process_id id);
void job_memory_close(struct job_memory *memory);

/* Reads exactly @size bytes, which must be at most JOB_MEMORY_LARGEST_READ. */
bool job_memory_read(struct job_memory *memory, uint64_t address, void *bytes, size_t size);

#endif
