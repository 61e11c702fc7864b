#include "node/process/job_groups.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

/* A GPU process or a starter, as a member of a disjoint-set forest whose roots stand for jobs. */
struct job_node {
	struct process_id id;
	struct job_node *above;
	/* A newer process has this pid, so the pid would name two jobs if this one were a root. */
	bool is_pid_reused;
	bool is_linked;
};

struct job_forest {
	struct job_node *nodes; /* sorted by id */
	size_t count;
};

struct key_use {
	struct job_key key;
	struct job_node *node;
};

static int compare_nodes(const void *left, const void *right)
{
	const struct job_node *one = left, *other = right;

	return COMPARE(one->id.pid, other->id.pid)
		       ?: COMPARE(one->id.start_time, other->id.start_time);
}

static struct job_forest make_forest(const struct process *processes, const struct job_links *links,
				     size_t count)
{
	struct job_node *nodes = memory_alloc(count * (1 + JOB_LINKS_MAX_STARTERS), sizeof(*nodes));
	size_t listed = 0, unique = 0;

	for (size_t i = 0; i < count; i++) {
		nodes[listed++].id = processes[i].id;
		for (size_t k = 0; k < links[i].starter_count; k++)
			nodes[listed++].id = links[i].starters[k];
	}
	array_sort(nodes, listed, sizeof(*nodes), compare_nodes);
	for (size_t i = 0; i < listed; i++) {
		if (unique && !compare_nodes(&nodes[unique - 1], &nodes[i]))
			continue;
		if (unique && nodes[unique - 1].id.pid == nodes[i].id.pid)
			nodes[unique - 1].is_pid_reused = true;
		nodes[unique++] = nodes[i];
	}
	return (struct job_forest){ nodes, unique };
}

static struct job_node *find_node(const struct job_forest *forest, struct process_id id)
{
	return array_search(&(struct job_node){ .id = id }, forest->nodes, forest->count,
			    sizeof(*forest->nodes), compare_nodes);
}

static struct job_node *find_root(struct job_node *node)
{
	for (; node->above; node = node->above)
		if (node->above->above)
			node->above = node->above->above;
	return node;
}

/* The oldest process is the root, so that a job's launcher_pid stays as ranks come and go. */
static void join_groups(struct job_node *one, struct job_node *other)
{
	one = find_root(one);
	other = find_root(other);
	one->is_linked = other->is_linked = true;
	int order = COMPARE(one->is_pid_reused, other->is_pid_reused)
			    ?: COMPARE(one->id.start_time, other->id.start_time)
				       ?: COMPARE(one->id.pid, other->id.pid);

	if (order < 0)
		other->above = one;
	else if (order > 0)
		one->above = other;
}

static int compare_key_uses(const void *left, const void *right)
{
	const struct job_key *one = &((const struct key_use *)left)->key;
	const struct job_key *other = &((const struct key_use *)right)->key;

	return strcmp(one->text, other->text) ?: COMPARE(one->rank, other->rank);
}

/* @uses share a key, and are sorted by rank. */
static bool is_rule_met(const struct key_use *uses, size_t count)
{
	size_t ranks = 1;

	for (size_t i = 1; i < count; i++)
		ranks += uses[i].key.rank != uses[i - 1].key.rank;
	switch (uses->key.rule) {
	case JOB_KEY_ALWAYS:
		return true;
	case JOB_KEY_TWO_RANKS:
		return ranks > 1;
	case JOB_KEY_UNIQUE_RANKS:
		return ranks == count;
	case JOB_KEY_COUNTED_RANKS:
		break;
	}
	return ranks == count && (uses->key.rank == 0 ||
				  uses[count - 1].key.rank - uses->key.rank + 1 == (int64_t)count);
}

static void join_by_keys(struct key_use *uses, size_t count)
{
	array_sort(uses, count, sizeof(*uses), compare_key_uses);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && strcmp(uses[first].key.text, uses[end].key.text) == 0)
			end++;
		if (is_rule_met(&uses[first], end - first))
			for (size_t i = first + 1; i < end; i++)
				join_groups(uses[first].node, uses[i].node);
	}
}

static int compare_by_job_and_rank(const void *left, const void *right)
{
	const struct process *one = *(struct process *const *)left;
	const struct process *other = *(struct process *const *)right;

	return COMPARE(one->launcher_pid.value, other->launcher_pid.value)
		       ?: COMPARE(one->rank.value, other->rank.value);
}

/*
 * Workers that one rank starts inherit its variables. If two of a job's working processes show the
 * same rank, it is therefore not known to be the rank of either.
 */
static void forget_shared_ranks(struct process *processes, size_t count)
{
	struct process **ranked = memory_alloc(count, sizeof(struct process *));
	size_t ranked_count = 0;

	for_each(process, processes, count)
		if (process->launcher_pid.known && process->rank.known && process->queue_count)
			ranked[ranked_count++] = process;
	array_sort(ranked, ranked_count, sizeof(struct process *), compare_by_job_and_rank);
	for (size_t i = 1; i < ranked_count; i++)
		if (!compare_by_job_and_rank(&ranked[i - 1], &ranked[i]))
			ranked[i - 1]->rank.known = ranked[i]->rank.known = false;
	free(ranked);
}

/* The script that starts the first node's other ranks has no variables itself: it is rank 0. */
static void name_first_ranks(struct process *processes, const struct job_links *links, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!links[i].is_started_by_first_rank || links[i].rank.value != 1)
			continue;
		for_each(parent, processes, count) {
			if (process_id_equal(parent->id, processes[i].ancestors->id)) {
				parent->rank = known_int(0);
				parent->world_size = links[i].world_size;
			}
		}
	}
}

void job_groups_assign(struct process *processes, const struct job_links *links, size_t count)
{
	struct job_forest forest = make_forest(processes, links, count);
	struct key_use *uses = NULL;
	size_t use_count = 0;

	for (size_t i = 0; i < count; i++) {
		struct job_node *node = find_node(&forest, processes[i].id);

		for (size_t k = 0; k < links[i].starter_count; k++)
			join_groups(node, find_node(&forest, links[i].starters[k]));
		for (size_t k = 0; k < links[i].key_count; k++)
			*ARRAY_PUSH(uses, use_count) = (struct key_use){ links[i].keys[k], node };
	}
	join_by_keys(uses, use_count);
	for (size_t i = 0; i < count; i++) {
		const struct job_node *root = find_root(find_node(&forest, processes[i].id));

		if (root->is_linked)
			processes[i].launcher_pid = known_int(root->id.pid);
		processes[i].rank = links[i].rank;
		processes[i].world_size = links[i].world_size;
	}
	name_first_ranks(processes, links, count);
	forget_shared_ranks(processes, count);
	free(uses);
	free(forest.nodes);
}
