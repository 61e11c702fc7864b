/*
 * The largest inputs that we accept. Input beyond one of these limits is refused with a message
 * that names the limit. The manual lists them.
 */
#ifndef QOS_LIMITS_H
#define QOS_LIMITS_H

#include <stddef.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

#define LIMIT_GPUS 256
#define LIMIT_PROCESSES 4096
#define LIMIT_SERVICE_SECTIONS 256
#define LIMIT_SERVICE_NAME_BYTES 100
#define LIMIT_QUEUES_PER_PROCESS 1024
#define LIMIT_QPS 262144
#define LIMIT_DEBUGFS_BYTES (512 * MIB)
#define LIMIT_PAGE_BYTES (32 * MIB)
#define LIMIT_LINE_BYTES (64 * KIB)
#define LIMIT_RECORDING_LINE_BYTES (64 * MIB)
#define LIMIT_HISTORY_DAY_BYTES (32 * MIB)    /* a larger day goes on in the next file */
#define LIMIT_HISTORY_WAITING_BYTES (8 * MIB) /* in memory, while the disk is full or hangs */
#define LIMIT_SUMMARY_ROWS ((size_t)512)      /* services, and jobs, in a minute of the history */
#define LIMIT_REPORT_ROWS 100000	      /* services, and jobs, in a report */
#define LIMIT_REPORT_DETAILS 64	    /* a service's SLOs, a job's claimants, and kinds of alarm */
#define LIMIT_VERDICTS ((size_t)64) /* holds that are judged at one time */
#define LIMIT_GATE_CONNECTIONS 1024
#define LIMIT_GATE_REQUESTS 65536
#define LIMIT_GATE_LINE_BYTES 256
#define LIMIT_JSON_DEPTH 32
/* glibc's matcher can take seconds on a long subject, so only this much of one is searched. */
#define LIMIT_REGEX_SUBJECT_BYTES KIB
#define LIMIT_REGEX_BYTES 1000
#define LIMIT_REGEX_REPEAT 255	  /* each count in braces */
#define LIMIT_REGEX_EXPANDED 1000 /* items, once every repeat is written out */
#define LIMIT_REGEX_DEPTH 16
#define LIMIT_REGEX_ANCHORS 8
#define LIMIT_REGEX_STATES 2048

#endif
