#include "kfd/kfd.h"

#include <stdlib.h>
#include <unistd.h>

#include "kfd/publish.h"
#include "kfd/vram.h"
#include "qos/memory.h"
#include "util/procfs.h"

struct kfd_source {
	struct source source;
	const struct source_context *context;
	struct topology topology;
	struct census census;
};

static void report(struct snapshot *draft, const char *name, bool is_listed, const char *problem)
{
	draft_set_source(draft, name, is_listed ? SOURCE_OK : SOURCE_UNAVAILABLE,
			 (struct opt_int){ .known = is_listed }, problem[0] ? problem : NULL);
}

static void report_census(struct snapshot *draft, const struct census *census)
{
	report(draft, "kfd", census->is_listed,
	       census->problem[0] || census->knows_pids
		       ? census->problem
		       : "these are the host's pids, and we are in another pid namespace; "
			 "start the container with --pid=host");
}

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct kfd_source *kfd = CONTAINER_OF(source, struct kfd_source, source);
	bool knows_queues;

	topology_update(&kfd->topology, kfd->context->root_fd);
	census_update(&kfd->census);
	vram_update(&kfd->census, round->now_ns);
	report(draft, "topology", kfd->topology.is_listed, kfd->topology.problem);
	report_census(draft, &kfd->census);
	knows_queues = kfd->census.is_listed;
	publish_gpus(draft, &kfd->topology, &kfd->census, knows_queues);
	publish_processes(draft, &kfd->census, knows_queues, round->now_ns);
}

static void close_source(struct source *source)
{
	struct kfd_source *kfd = CONTAINER_OF(source, struct kfd_source, source);

	census_free(&kfd->census);
	topology_free(&kfd->topology);
	free(kfd);
}

static bool has_any(int root_fd, const char *const *paths)
{
	for (; *paths; paths++)
		if (faccessat(root_fd, *paths, F_OK, 0) == 0)
			return true;
	return false;
}

static bool check_root(const struct source_context *context, struct error *error)
{
	static const char *const kfd[] = { "sys/class/kfd", "sys/kernel/debug/kfd", NULL };
	static const char *const others[] = {
		"mqds", "rls", "hqds", "sys/class/drm", "sys/class/infiniband", NULL
	};

	if (has_any(context->root_fd, kfd))
		return true;
	if (context->is_live)
		return error_set(error, STATUS_FAILED,
				 "no AMD GPU compute driver here (/sys/class/kfd is missing); "
				 "load amdgpu, or try --demo for a simulated node");
	return has_any(context->root_fd, others) ||
	       error_set(error, STATUS_FAILED,
			 "%s holds neither sys/class/kfd nor sys/kernel/debug/kfd; give --root the "
			 "folder that stands for /, or try --demo for a simulated node",
			 context->settings->root);
}

struct source *kfd_source_open(const struct source_context *context, struct error *error)
{
	if (!check_root(context, error))
		return NULL;
	struct kfd_source *kfd = memory_alloc(1, sizeof(*kfd));

	kfd->source = (struct source){ .fill = fill, .close = close_source };
	kfd->context = context;
	kfd->census = (struct census){
		.root_fd = context->root_fd,
		.is_live = context->is_live,
		.knows_pids = !context->is_live || procfs_in_host_pid_namespace(),
	};
	return &kfd->source;
}
