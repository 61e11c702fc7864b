/*
 * Names the services that no section claims. A name is a label in /metrics and a key in reports, so
 * it is made of what outlasts a restart: the job's label or the program's name, and the GPU if that
 * is needed to tell replicas apart. A pid is the last resort.
 */
#include "control/services/discovery.h"
#include "qos/memory.h"
#include "qos/text.h"

/* With its suffixes, a name then still fits into a label of /metrics. */
#define MAX_BASE_BYTES 120

typedef const char *suffix_function(struct discovery *discovery, const struct service_group *group);

/* Such a section names no process, and so is about the service that is found under its name. */
static bool is_tuning_section(const struct service_group *group)
{
	return group->section && !group->section->match_count && !group->section->latency.count;
}

static const char *make_base_name(struct arena *arena, const struct process *first)
{
	const char *label = first->job && *first->job ? first->job : first->name;

	return arena_format(arena, "%.*s", MAX_BASE_BYTES, label && *label ? label : "service");
}

static const char *make_pid_suffix(struct discovery *discovery, const struct service_group *group)
{
	return arena_format(&discovery->arena, "/%d", group->members[0]->id.pid);
}

static const char *make_gpu_suffix(struct discovery *discovery, const struct service_group *group)
{
	struct gpu_set gpus = { 0 };

	for_each(member, group->members, group->member_count)
		gpu_set_add_all(&gpus, snapshot_process_gpus(discovery->draft, *member));
	for (size_t index = 0; index < discovery->draft->gpu_count; index++)
		if (gpu_set_has(&gpus, index))
			return arena_format(&discovery->arena, "/gpu%zu", index);
	return make_pid_suffix(discovery, group);
}

static bool has_namesake(const struct discovery *discovery, const struct service_group *group)
{
	for_each(other, discovery->groups, discovery->group_count)
		if (other != group && !is_tuning_section(other) &&
		    text_equal(other->name, group->name))
			return true;
	return false;
}

/* Every namesake gets a suffix, so that no name depends on who came first. */
static bool tell_namesakes_apart(struct discovery *discovery, suffix_function *make_suffix)
{
	bool *needs_suffix = arena_array(&discovery->arena, discovery->group_count, sizeof(bool));
	bool has_renamed = false;

	for (size_t i = discovery->config->section_count; i < discovery->group_count; i++)
		needs_suffix[i] = has_namesake(discovery, &discovery->groups[i]);
	for (size_t i = discovery->config->section_count; i < discovery->group_count; i++) {
		struct service_group *group = &discovery->groups[i];

		if (needs_suffix[i])
			group->name = arena_format(&discovery->arena, "%s%s", group->name,
						   make_suffix(discovery, group));
		has_renamed |= needs_suffix[i];
	}
	return has_renamed;
}

static struct service_group *find_tuning_section(const struct discovery *discovery,
						 const char *name)
{
	for_each(group, discovery->groups, discovery->config->section_count)
		if (is_tuning_section(group) && text_equal(group->name, name))
			return group;
	return NULL;
}

static void move_into_tuning_sections(struct discovery *discovery)
{
	size_t kept = discovery->config->section_count;

	for (size_t i = kept; i < discovery->group_count; i++) {
		const struct service_group *group = &discovery->groups[i];
		struct service_group *tuning = find_tuning_section(discovery, group->name);

		if (tuning) {
			tuning->members = group->members;
			tuning->member_count = group->member_count;
		} else {
			discovery->groups[kept++] = *group;
		}
	}
	discovery->group_count = kept;
}

void naming_run(struct discovery *discovery)
{
	for_each(group, discovery->groups, discovery->group_count)
		group->name = group->section ? group->section->name
					     : make_base_name(&discovery->arena, group->members[0]);
	/* A process can give itself a name that looks suffixed, so one round may not be enough. */
	if (tell_namesakes_apart(discovery, make_gpu_suffix))
		while (tell_namesakes_apart(discovery, make_pid_suffix))
			;
	move_into_tuning_sections(discovery);
}
