/* What a cgroup says of the work in it: "slurm:8812", "pod:1f0c93aa", "vllm.service". */
#ifndef NODE_PROCESS_JOB_LABEL_H
#define NODE_PROCESS_JOB_LABEL_H

#include <stddef.h>

#define JOB_LABEL_SIZE 256

/* The most telling first. */
enum job_label_kind {
	JOB_LABEL_SLURM,
	JOB_LABEL_POD,
	JOB_LABEL_CONTAINER,
	JOB_LABEL_UNIT,
	JOB_LABEL_KINDS
};

struct job_labels {
	char text[JOB_LABEL_KINDS][JOB_LABEL_SIZE]; /* empty where there is none */
};

/* Returns the most telling kind that the cgroup's path has, or JOB_LABEL_KINDS. */
enum job_label_kind job_labels_parse(const char *path, struct job_labels *labels);

/* Cuts up the text of /proc/PID/cgroup, and returns its most telling path or NULL. */
const char *job_label_choose_cgroup(char *text);

#endif
