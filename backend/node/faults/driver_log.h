/*
 * Recognises what amdgpu writes to the kernel's log about memory faults and resets. It parses one
 * record of /dev/kmsg at a time, and knows the wordings of Linux 5.4 to 7.3.
 */
#ifndef NODE_FAULTS_DRIVER_LOG_H
#define NODE_FAULTS_DRIVER_LOG_H

#include <stdint.h>
#include <sys/types.h>

enum driver_line_kind {
	DRIVER_LINE_OTHER,
	/* A fault takes three lines, in this order. Older drivers join the first two. */
	DRIVER_LINE_FAULT,
	DRIVER_LINE_PROCESS, /* names the process of the fault or the timeout before it */
	DRIVER_LINE_FAULT_ADDRESS,

	DRIVER_LINE_TROUBLE, /* something has failed that usually leads to a reset */
	DRIVER_LINE_QUEUES_RESET,
	DRIVER_LINE_RESET_BEGAN,
	DRIVER_LINE_RESET_SUCCEEDED,
	DRIVER_LINE_RESET_FAILED,
};

struct logged_process {
	pid_t pid; /* 0 if the line names none, or none that can be trusted */
	char name[64];
};

struct driver_line {
	enum driver_line_kind kind;
	char pci[24]; /* of the card; older drivers leave it out of some lines */
	struct logged_process process;
	uint64_t address;
	const char *cause; /* of a trouble or a reset, in our words; NULL if the line has none */
};

/* @record is "PRIORITY,SEQUENCE,TIME,FLAGS;MESSAGE\n" and any further lines. It is changed. */
struct driver_line driver_log_parse(char *record);

#endif
