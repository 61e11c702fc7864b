/*
 * Lists the processes that use a GPU, for the Runlist panel. The entries of the GPU's runlist (the
 * queues that the hardware scheduler may run) come first. Processes that have queues on the GPU but
 * are not in the runlist, such as held ones, follow.
 */
#ifndef TABLES_GPU_USERS_H
#define TABLES_GPU_USERS_H

#include "tables/rows.h"
#include "widgets/list.h"

struct gpu_user {
	const struct gpu *gpu;
	const struct process_row *row;	   /* NULL if the entry matches no known process */
	const struct runlist_entry *entry; /* NULL if the process is not in the runlist */
	char mark;			   /* the letter for its process in the Slots panel */
};

/* To set it up, zero it and set list.table. */
struct gpu_users {
	struct list list;
	struct gpu_user *items;
	size_t count;
};

/*
 * Refills @users and its list for a GPU, or for all partitions of a card. NULL for @gpus empties
 * it.
 */
void gpu_users_fill(struct gpu_users *users, const struct rows *rows, const struct gpu_row *gpus);
void gpu_users_release(struct gpu_users *users);

/* Returns the user whose queue is in the hardware slot, or NULL if that is not known. */
const struct gpu_user *gpu_users_find(const struct gpu_users *users, const struct gpu_slot *slot);

#endif
