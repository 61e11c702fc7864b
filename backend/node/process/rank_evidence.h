/*
 * Reads what a process shows of its place in a parallel job: the rank variables that launchers put
 * into its environment, and the Ray job that it works for. The process chooses all of this, so it
 * is only ever compared with that of other processes of the same user.
 */
#ifndef NODE_PROCESS_RANK_EVIDENCE_H
#define NODE_PROCESS_RANK_EVIDENCE_H

#include <stddef.h>

#include "qos/optional.h"
#include "qos/process_id.h"

#define RANK_EVIDENCE_TEXT_SIZE 160

struct rank_evidence {
	/* Its rank in the whole job and on this node, and the number of ranks in the whole job. */
	struct opt_int rank, local_rank, world_size;
	/* What names the job on all its nodes, such as "torch 10.0.0.1:29500"; or empty. */
	char rendezvous[RANK_EVIDENCE_TEXT_SIZE];
	/* The id of the Ray job that it works for, or empty. */
	char ray_job[RANK_EVIDENCE_TEXT_SIZE];
};

/* Parses the @length bytes of /proc/PID/environ, which a NUL must follow. */
struct rank_evidence rank_evidence_parse(const char *text, size_t length);

/* Reads the process's environment and, for a Ray worker, the start of its log. This can block. */
struct rank_evidence rank_evidence_read(int root_fd, pid_t pid, bool is_ray_worker);

#endif
