/* Who is on a GPU: its runlist, then the processes that are missing from that. */
#ifndef TABLES_GPU_USERS_H
#define TABLES_GPU_USERS_H

#include "tables/rows.h"
#include "widgets/list.h"

struct gpu_user {
	const struct gpu *gpu;
	const struct process_row *row;	   /* NULL if only the runlist knows it */
	const struct runlist_entry *entry; /* NULL if it is not in one */
	char mark;			   /* stands for its process among the slots */
};

/* Zero it, and set the list's table. */
struct gpu_users {
	struct list list;
	struct gpu_user *items;
	size_t count;
};

/* @gpus may be NULL. */
void gpu_users_fill(struct gpu_users *users, const struct rows *rows, const struct gpu_row *gpus);
void gpu_users_release(struct gpu_users *users);

/* The one whose queue is in the slot; NULL if that is not known. */
const struct gpu_user *gpu_users_find(const struct gpu_users *users, const struct gpu_slot *slot);

#endif
