#include "control/governor/exclusions.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

static struct exclusion *find_process(const struct exclusions *list, struct process_id id)
{
	for_each(entry, list->items, list->count)
		if (process_id_equal(entry->id, id))
			return entry;
	return NULL;
}

void exclusions_add(struct exclusions *list, struct process_id id, const char *who)
{
	if (!id.start_time || find_process(list, id))
		return;
	struct exclusion *entry = ARRAY_PUSH(list->items, list->count);

	entry->id = id;
	text_format(entry->who, sizeof(entry->who), "%s", who);
	list->version++;
}

void exclusions_add_all(struct exclusions *list, const struct exclusions *more)
{
	for_each(entry, more->items, more->count)
		exclusions_add(list, entry->id, entry->who);
}

void exclusions_remove(struct exclusions *list, struct process_id id)
{
	struct exclusion *entry = find_process(list, id);

	if (!entry)
		return;
	*entry = list->items[--list->count];
	list->version++;
}

void exclusions_clear(struct exclusions *list)
{
	free(list->items);
	*list = (struct exclusions){ .version = list->version + (list->count > 0) };
}

void exclusions_add_job(struct exclusions *list, const struct snapshot *snapshot,
			const struct process *member, const char *who)
{
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (process_in_same_job(member, rank))
			exclusions_add(list, rank->id, who);
}

void exclusions_remove_job(struct exclusions *list, const struct snapshot *snapshot,
			   const struct process *member)
{
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (process_in_same_job(member, rank))
			exclusions_remove(list, rank->id);
}

const struct exclusion *exclusions_find_job(const struct exclusions *list,
					    const struct snapshot *snapshot,
					    const struct process *member)
{
	for_each(entry, list->items, list->count) {
		const struct process *rank = snapshot_process(snapshot, entry->id.pid);

		if (rank && process_id_equal(rank->id, entry->id) &&
		    process_in_same_job(member, rank))
			return entry;
	}
	return NULL;
}
