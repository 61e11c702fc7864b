#include "node/work/naming.h"

#include <stdlib.h>
#include <string.h>

#include "node/kernel_names/kernel_names.h"
#include "qos/memory.h"

void naming_want(struct naming *naming, struct process_id process, uint64_t kernel_object,
		 const char **name)
{
	*ARRAY_PUSH(naming->wanted, naming->wanted_count) =
		(struct wanted_name){ process, kernel_object, name };
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(((const struct kernel_time *)one)->name,
		      ((const struct kernel_time *)other)->name);
}

static int compare_times(const void *left, const void *right)
{
	const struct kernel_time *one = left, *other = right;

	return COMPARE(other->percent, one->percent) ?: compare_names(one, other);
}

static void merge_kernels(struct process *process, size_t most)
{
	struct kernel_time *kernels = process->kernels;
	size_t kept = 0;

	array_sort(kernels, process->kernel_count, sizeof(*kernels), compare_names);
	for_each(kernel, kernels, process->kernel_count) {
		if (kept && !compare_names(&kernels[kept - 1], kernel))
			kernels[kept - 1].percent += kernel->percent;
		else
			kernels[kept++] = *kernel;
	}
	for_each(kernel, kernels, kept)
		kernel->percent = (double)(int)(100 * kernel->percent + 0.5) / 100;
	array_sort(kernels, kept, sizeof(*kernels), compare_times);
	process->kernel_count = MIN(kept, most);
}

static void set_names(struct naming *naming, struct snapshot *draft)
{
	char problem[256] = "";

	for_each(wanted, naming->wanted, naming->wanted_count) {
		struct kernel_name name =
			kernel_names_lookup(naming->names, wanted->process, wanted->kernel_object);

		*wanted->name = arena_text(draft->arena, name.text);
		if (name.state == KERNEL_NAME_UNREADABLE && !problem[0])
			kernel_names_problem(naming->names, wanted->process, problem,
					     sizeof(problem));
	}
	if (naming->wanted_count)
		draft_set_source(draft, "kernel-names", problem[0] ? SOURCE_STALE : SOURCE_OK,
				 (struct opt_int){ .known = !problem[0] },
				 problem[0] ? problem : NULL);
}

void naming_fill(struct naming *naming, struct snapshot *draft, size_t most_kernels,
		 int64_t timeout_ns)
{
	if (!naming->names && !naming->wanted_count)
		return;
	if (!naming->names)
		naming->names = kernel_names_open(naming->context->root_fd, naming->context->clock);
	/* These lookups only tell the fetch what is missing. With none, it drops what has expired.
	 */
	for_each(wanted, naming->wanted, naming->wanted_count)
		kernel_names_lookup(naming->names, wanted->process, wanted->kernel_object);
	kernel_names_fetch(naming->names, naming->wanted_count ? timeout_ns : 0);
	set_names(naming, draft);
	naming->wanted_count = 0;
	for_each(process, draft->processes, draft->process_count)
		merge_kernels(process, most_kernels);
}

void naming_release(struct naming *naming)
{
	kernel_names_close(naming->names);
	free(naming->wanted);
}
