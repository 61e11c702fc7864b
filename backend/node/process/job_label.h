/* What a cgroup says of the work in it: "slurm:8812", "pod:1f0c93aa", "vllm.service". */
#ifndef NODE_PROCESS_JOB_LABEL_H
#define NODE_PROCESS_JOB_LABEL_H

#include <stddef.h>

#define LABEL_SIZE 256

/* The most telling first. */
enum label_kind {
	LABEL_SLURM,
	LABEL_POD,
	LABEL_CONTAINER,
	LABEL_UNIT,
	LABEL_KINDS
};

struct labels {
	char text[LABEL_KINDS][LABEL_SIZE]; /* empty where there is none */
};

/* Returns the most telling kind that the cgroup's path has, or LABEL_KINDS. */
enum label_kind labels_of(const char *path, struct labels *labels);

/* Cuts up the text of /proc/PID/cgroup, and returns its most telling path or NULL. */
const char *labels_choose_path(char *text);

#endif
