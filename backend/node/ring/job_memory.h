/*
 * Small reads of a job's memory, through /proc/PID/mem. That file is tied to an address space, so a
 * reused pid cannot lead to another process. Every call here can block for ever, on the job's
 * memory lock or on a page that the job serves itself.
 */
#ifndef NODE_RING_JOB_MEMORY_H
#define NODE_RING_JOB_MEMORY_H

#include <stddef.h>

#include "qos/process_id.h"

/* The driver turns a read of a whole page of VRAM into a job for the GPU, and waits for it. */
#define JOB_READ_BYTES 2048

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

/* Opens the memory afresh. On failure it sets errno, to ESRCH if the process has ended. */
bool job_memory_open(struct job_memory *memory, int root_fd, struct process_id id);
/*
 * Does the same, and keeps later reads out of the job's device mappings, where reading a register
 * can have effects. Use it if the addresses come from the job and not from the driver.
 */
bool job_memory_open_guarded(struct job_memory *memory, int root_fd, struct process_id id);
void job_memory_close(struct job_memory *memory);

/*
 * Reads exactly @size bytes, which must be at most JOB_READ_BYTES. On failure it sets errno, to
 * ESRCH if the process has exited or called exec.
 */
bool job_memory_read(struct job_memory *memory, uint64_t address, void *bytes, size_t size);

#endif
