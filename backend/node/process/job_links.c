#include "node/process/job_links.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "node/process/job_label.h"
#include "node/process/launchers.h"
#include "qos/memory.h"
#include "qos/text.h"

#define KEY_SIZE 4608 /* room for a command line and a label */

static bool contains(const char *text, const char *part)
{
	return text && strstr(text, part);
}

/* vLLM and SGLang retitle their workers, which hides both the command and the environment. */
static bool has_worker_title(const struct proc_entry *entry)
{
	return entry->command &&
	       (text_after(entry->command, "VLLM::") || text_after(entry->command, "sglang::"));
}

/* Returns whether @child is a copy of its parent that has not run another program since. */
static bool is_fork_of_parent(const struct proc_entry *child)
{
	const struct proc_entry *parent = child->parent;

	if (!child->is_fork_without_exec)
		return false;
	/* An orphan has a new parent, with another stack. Only root can see where a stack is. */
	return child->stack_start ? child->stack_start == parent->stack_start
				  : text_equal(child->name, parent->name);
}

static bool is_python_worker_of_parent(const struct proc_entry *child)
{
	bool is_worker = contains(child->command, " -c from multiprocessing.") ||
			 contains(child->command, " -m joblib.externals.loky.") ||
			 has_worker_title(child);

	return is_worker &&
	       (contains(child->parent->command, "python") || has_worker_title(child->parent));
}

static bool has_rank_variables(const struct proc_entry *entry)
{
	return entry->evidence.rank.known || entry->evidence.local_rank.known;
}

static bool runs_parents_script_as_rank(const struct proc_entry *child)
{
	char own[LAUNCHERS_WORD_SIZE], parents[LAUNCHERS_WORD_SIZE];

	return has_rank_variables(child) && launchers_python_script(child->command, own) &&
	       launchers_python_script(child->parent->command, parents) && text_equal(own, parents);
}

/* A parent that changes its child's user or cgroup is starting someone else's work. */
static bool can_share_job_with_parent(const struct proc_entry *child)
{
	const struct proc_entry *parent = child->parent;

	return parent && parent->id.pid > 1 && child->uid.known && parent->uid.known &&
	       child->uid.value == parent->uid.value &&
	       text_equal(child->cgroup ?: "", parent->cgroup ?: "");
}

/* Returns the first process of the program that @entry is a worker of, which may be itself. */
static const struct proc_entry *find_main_process(const struct proc_entry *entry)
{
	while (can_share_job_with_parent(entry) &&
	       (is_fork_of_parent(entry) || is_python_worker_of_parent(entry) ||
		runs_parents_script_as_rank(entry)))
		entry = entry->parent;
	return entry;
}

static void add_starters(struct job_links *links, const struct process *process,
			 const struct proc_entry *entry, const struct proc_entry *main_process)
{
	struct opt_int launcher = launchers_find(process);

	for (const struct proc_entry *each = entry; launcher.known && each; each = each->parent) {
		if (each->id.pid == launcher.value) {
			links->starters[links->starter_count++] = each->id;
			break;
		}
	}
	if (main_process != entry)
		links->starters[links->starter_count++] = main_process->id;
}

/*
 * Finds an argument such as "--local_rank=1" or "--rank 1". Sets @rest to the command without its
 * value, which is the same for all ranks.
 */
static bool find_rank_argument(const char *command, int64_t *rank, char rest[KEY_SIZE])
{
	static const char *const options[] = { " --rank", " --local_rank", " --local-rank" };
	bool is_found = false;

	text_format(rest, KEY_SIZE, "%s", command ?: "");
	for_each(option, &options[0], ARRAY_SIZE(options)) {
		char *value = strstr(rest, *option);

		if (!value)
			continue;
		value += strlen(*option);
		size_t digits = *value == '=' || *value == ' ' ? strspn(++value, "0123456789") : 0;

		if (!digits || digits > 7 || (value[digits] && value[digits] != ' '))
			continue;
		if (!is_found)
			*rank = strtol(value, NULL, 10);
		is_found = true;
		memmove(value, value + digits, strlen(value + digits) + 1);
	}
	return is_found;
}

/* What all of one process's keys are made from. */
struct key_maker {
	struct arena *arena;
	struct job_links *links;
	/*
	 * Every key starts with the user and with the Slurm job, pod or container. Without that a
	 * stranger could join a job by copying its variables, and containers that each use
	 * 127.0.0.1:29500 would be one job.
	 */
	char scope[JOB_LABEL_SIZE + 32];
	int64_t rank;
};

static void add_key(struct key_maker *maker, enum job_key_rule rule, struct process_id parent,
		    const char *text)
{
	char key[KEY_SIZE];

	text_format(key, sizeof(key), "%s %d %" PRId64 " %s", maker->scope, parent.pid,
		    parent.start_time, text);
	maker->links->keys[maker->links->key_count++] =
		(struct job_key){ arena_text(maker->arena, key), rule, maker->rank };
}

/* Adds the keys by which ranks that have no launcher or main process in common find each other. */
static void add_rank_keys(struct key_maker *maker, const struct proc_entry *entry)
{
	const struct rank_evidence *evidence = &entry->evidence;
	struct process_id parent = entry->parent ? entry->parent->id : (struct process_id){ 0 };
	bool is_alone = evidence->world_size.known && evidence->world_size.value < 2;
	char text[KEY_SIZE], script[LAUNCHERS_WORD_SIZE];

	if (evidence->ray_job[0])
		add_key(maker, JOB_KEY_ALWAYS, parent, evidence->ray_job);
	if (has_rank_variables(entry) && !is_alone) {
		maker->rank = evidence->rank.value << 32 | evidence->local_rank.value;
		if (evidence->rendezvous[0]) {
			add_key(maker, JOB_KEY_TWO_RANKS, (struct process_id){ 0 },
				evidence->rendezvous);
			return;
		}
		text_format(text, sizeof(text), "%" PRId64 " ranks of %s",
			    evidence->world_size.value,
			    launchers_python_script(entry->command, script) ? script : entry->name);
		if (evidence->world_size.known || evidence->local_rank.known) {
			add_key(maker, JOB_KEY_UNIQUE_RANKS, parent, text);
		} else {
			maker->rank = evidence->rank.value;
			text_append(text, sizeof(text), " by RANK alone");
			add_key(maker, JOB_KEY_COUNTED_RANKS, parent, text);
		}
	} else if (find_rank_argument(entry->command, &maker->rank, text)) {
		add_key(maker, JOB_KEY_COUNTED_RANKS, parent, text);
	}
}

struct job_links job_links_find(struct arena *arena, const struct process *process,
				const struct proc_entry *entry, enum job_grouping grouping)
{
	const struct proc_entry *main_process = find_main_process(entry);
	struct job_links links = {
		.rank = entry->evidence.rank,
		.world_size = entry->evidence.world_size,
		.is_started_by_first_rank =
			main_process == entry->parent && runs_parents_script_as_rank(entry),
	};
	struct key_maker maker = { .arena = arena, .links = &links };
	struct job_labels labels;
	enum job_label_kind kind = job_labels_parse(entry->cgroup ?: "", &labels);
	const char *label = kind < JOB_LABEL_UNIT ? labels.text[kind] : "";

	add_starters(&links, process, entry, main_process);
	/* A user who owns a cgroup can give a folder in it any label, but not another's path. */
	if (grouping == GROUP_LABEL && label[0])
		add_key(&maker, JOB_KEY_ALWAYS, (struct process_id){ 0 },
			arena_format(arena, "%.*s", (int)labels.path_length[kind], entry->cgroup));
	if (!entry->uid.known)
		return links;
	text_format(maker.scope, sizeof(maker.scope), "%" PRId64 " %s", entry->uid.value, label);
	/* A forked worker, such as a data loader, has only a copy of its parent's rank. */
	if (entry->parent && is_fork_of_parent(entry))
		links.rank = (struct opt_int){ 0 };
	else
		add_rank_keys(&maker, entry);
	return links;
}
