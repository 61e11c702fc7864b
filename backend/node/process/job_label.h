/*
 * Derives a label for a job from the path of its cgroup, such as "slurm:8812", "pod:1f0c93aa" or
 * "vllm.service". These are pure functions.
 */
#ifndef NODE_PROCESS_JOB_LABEL_H
#define NODE_PROCESS_JOB_LABEL_H

#include <stdbool.h>
#include <stddef.h>

#define JOB_LABEL_SIZE 256

/* The kinds are in order of preference: the earlier ones say more about the job. */
enum job_label_kind {
	JOB_LABEL_SLURM,
	JOB_LABEL_POD,
	JOB_LABEL_CONTAINER,
	JOB_LABEL_UNIT,
	JOB_LABEL_KINDS
};

struct job_labels {
	/* A text is empty if the path has no label of that kind. */
	char text[JOB_LABEL_KINDS][JOB_LABEL_SIZE];
	/* The length of the path up to the end of the folder that gave each text. */
	size_t path_length[JOB_LABEL_UNIT];
	/* The unit is below user@UID.service, where that user chooses the names. */
	bool is_user_unit;
};

/* Returns whether @name is that of a systemd unit in which processes run. */
bool job_label_is_unit(const char *name);

/* Finds every label in a cgroup's @path. Returns the best kind found, or JOB_LABEL_KINDS. */
enum job_label_kind job_labels_parse(const char *path, struct job_labels *labels);

/*
 * Returns the path with the best label in @text, the contents of /proc/PID/cgroup, or NULL. The
 * result points into @text, which is changed.
 */
const char *job_label_choose_cgroup(char *text);

#endif
