/*
 * Decides which online processes make up a service. A section's keys come first. Then the processes
 * behind one gate client or one URL belong together, and then those of one job.
 */
#include "control/services/discovery.h"
#include "qos/memory.h"
#include "qos/text.h"

int discovery_find_depth(const struct process *process, struct process_id ancestor)
{
	/* Everything descends from init, so that says nothing of who serves what. */
	if (ancestor.pid <= 1)
		return -1;
	if (process_id_equal(process->id, ancestor))
		return 0;
	for_each(each, process->ancestors, process->ancestor_count)
		if (process_id_equal(each->id, ancestor))
			return (int)(each - process->ancestors) + 1;
	return -1;
}

static bool is_nearer(int depth, int nearest)
{
	return depth >= 0 && (nearest < 0 || depth < nearest);
}

int discovery_find_server_depth(const struct process *process, const struct known_source *source)
{
	int nearest = -1;

	for_each(server, source->servers, source->server_count) {
		int depth = discovery_find_depth(process, *server);

		if (is_nearer(depth, nearest))
			nearest = depth;
	}
	return nearest;
}

bool discovery_section_lists(const struct service_section *section,
			     const struct known_source *source)
{
	for_each(text, section->latency.items, section->latency.count)
		if (text_equal(*text, source->names.given) ||
		    text_equal(*text, source->names.shown))
			return true;
	return false;
}

/* An `online` key is more exact than a URL, whose server may be the parent of several services. */
static struct service_group *find_configured_group(const struct discovery *discovery,
						   const struct process *process)
{
	size_t count = discovery->config->section_count;

	for_each(group, discovery->groups, count)
		if (service_section_covers(group->section, process))
			return group;
	for_each(source, discovery->sources, discovery->source_count) {
		if (discovery_find_server_depth(process, source) < 0)
			continue;
		for_each(group, discovery->groups, count)
			if (discovery_section_lists(group->section, source))
				return group;
	}
	return NULL;
}

/*
 * Returns the gate client or the URL that is nearest above @process, or NULL. So the workers of a
 * data-parallel server that each report to the gate stay apart, though one URL serves them all.
 */
static const void *find_anchor(const struct discovery *discovery, const struct process *process)
{
	const void *anchor = NULL;
	int nearest = -1;

	for_each(client, discovery->clients, discovery->client_count) {
		int depth = discovery_find_depth(process, (*client)->id);

		if (is_nearer(depth, nearest)) {
			nearest = depth;
			anchor = *client;
		}
	}
	for_each(source, discovery->sources, discovery->source_count) {
		int depth = discovery_find_server_depth(process, source);

		if (is_nearer(depth, nearest)) {
			nearest = depth;
			anchor = source;
		}
	}
	return anchor;
}

static struct service_group *add_group(struct discovery *discovery)
{
	return ARENA_PUSH(&discovery->arena, discovery->groups, discovery->group_count);
}

/* Returns NULL for a process that is behind no gate client and no URL. */
static struct service_group *find_or_add_anchored_group(struct discovery *discovery,
							const struct process *process)
{
	const void *anchor = find_anchor(discovery, process);

	if (!anchor)
		return NULL;
	for_each(group, discovery->groups, discovery->group_count)
		if (group->anchor == anchor)
			return group;
	struct service_group *added = add_group(discovery);

	added->anchor = anchor;
	return added;
}

static bool has_rank_of_job(const struct service_group *group, const struct process *process)
{
	for_each(member, group->members, group->member_count)
		if (process_in_same_job(*member, process))
			return true;
	return false;
}

/*
 * Often only the first rank of a tensor-parallel server reports to the gate, and the others then
 * join it. If several ranks report, each works alone, and the rest of the job is one more service.
 */
static struct service_group *find_or_add_job_group(struct discovery *discovery,
						   const struct process *process)
{
	struct service_group *anchored = NULL;
	size_t anchored_count = 0;

	for_each(group, discovery->groups, discovery->group_count) {
		if (group->section || !has_rank_of_job(group, process))
			continue;
		if (!group->anchor)
			return group;
		anchored = group;
		anchored_count++;
	}
	return anchored_count == 1 ? anchored : add_group(discovery);
}

static void add_member(struct discovery *discovery, struct service_group *group,
		       struct process *process)
{
	*ARENA_PUSH(&discovery->arena, group->members, group->member_count) = process;
}

static int compare_members(const void *one, const void *other)
{
	return COMPARE((*(struct process *const *)one)->id.pid,
		       (*(struct process *const *)other)->id.pid);
}

static int compare_groups(const void *one, const void *other)
{
	return compare_members(((const struct service_group *)one)->members,
			       ((const struct service_group *)other)->members);
}

void grouping_run(struct discovery *discovery)
{
	const struct service_config *config = discovery->config;
	struct service_group remaining = { 0 };

	for_each(section, config->sections, config->section_count)
		add_group(discovery)->section = section;
	for_each(process, discovery->draft->processes, discovery->draft->process_count) {
		if (process->role != ROLE_ONLINE)
			continue;
		struct service_group *group = find_configured_group(discovery, process);

		if (!group)
			group = find_or_add_anchored_group(discovery, process);
		add_member(discovery, group ? group : &remaining, process);
	}
	for_each(process, remaining.members, remaining.member_count)
		add_member(discovery, find_or_add_job_group(discovery, *process), *process);
	for_each(group, discovery->groups, discovery->group_count)
		array_sort(group->members, group->member_count, sizeof(struct process *),
			   compare_members);
	if (discovery->group_count > config->section_count)
		array_sort(discovery->groups + config->section_count,
			   discovery->group_count - config->section_count,
			   sizeof(struct service_group), compare_groups);
}
