/* Who is on a GPU: its runlist, then the processes that are missing from that. */
#ifndef TABLES_GPU_USERS_H
#define TABLES_GPU_USERS_H

#include "tables/rows.h"
#include "widgets/list.h"

struct tenant {
	const struct gpu *gpu;
	const struct process_row *row;	   /* NULL if only the runlist knows it */
	const struct runlist_entry *entry; /* NULL if it is not in one */
	char mark;			   /* stands for its process among the slots */
};

/* Zero it, and set the list's table. */
struct tenants {
	struct list list;
	struct tenant *items;
	size_t count;
};

/* @gpus may be NULL. */
void tenants_fill(struct tenants *tenants, const struct rows *rows, const struct gpu_row *gpus);
void tenants_release(struct tenants *tenants);

/* The one whose queue is in the slot; NULL if that is not known. */
const struct tenant *tenants_find(const struct tenants *tenants, const struct gpu_slot *slot);

#endif
