#include "node/kfd/kfd_source.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/procfs.h"
#include "node/kfd/debugfs.h"
#include "node/kfd/join.h"
#include "node/kfd/kfd_publish.h"
#include "node/kfd/vram.h"
#include "qos/memory.h"

/* Shares of the wall time. Reading mqds takes each job's KFD lock. */
#define BACKGROUND_PERCENT 1
#define WANTED_PERCENT 10
/* Addresses never change, and each read can race with the guard, so it is repeated seldom. */
#define MQDS_INTERVAL_NS (30 * NS_PER_S)
#define MQDS_RETRY_NS (3 * NS_PER_S)
#define SETTLED_NS (200 * NS_PER_MS)
/* A report's first snapshot takes two rounds, and must be whole at any cost. */
#define WHOLE_ROUNDS 2

#define OTHER_NAMESPACE                                                                            \
	"KFD lists the host's pids, and we are in another pid namespace; "                         \
	"start the container with --pid=host"

struct kfd_source {
	struct source source;
	struct picture picture;
	struct errand runlists, slots, descriptors, activity;
	uint64_t rounds, seen_version;
	int64_t changed_ns;
};

static void read_sysfs(struct kfd_source *kfd, struct snapshot *draft)
{
	struct picture *picture = &kfd->picture;
	struct topology *topology = &picture->topology;
	struct census *census = &picture->census;

	topology_update(topology, census->root_fd);
	census_update(census);
	vram_update(census, picture->round.now_ns);
	if (census->version != kfd->seen_version)
		kfd->changed_ns = picture->round.now_ns;
	kfd->seen_version = census->version;

	const char *remark = census->knows_pids ? NULL : OTHER_NAMESPACE;

	draft_set_source(draft, "topology", topology->is_listed ? SOURCE_OK : SOURCE_UNAVAILABLE,
			 (struct opt_int){ .known = topology->is_listed },
			 topology->problem[0] ? topology->problem : NULL);
	draft_set_source(draft, "kfd", census->is_listed ? SOURCE_OK : SOURCE_UNAVAILABLE,
			 (struct opt_int){ .known = census->is_listed },
			 census->problem[0] ? census->problem : remark);
}

static bool mqds_is_due(const struct kfd_source *kfd)
{
	const struct picture *picture = &kfd->picture;
	const struct errand *errand = &kfd->descriptors;
	int64_t now_ns = picture->round.now_ns;
	bool has_changed = picture->census.version != picture->mqds_version;

	if (has_changed && picture->context->mode == MONITOR_REPORT)
		return kfd->rounds <= WHOLE_ROUNDS ||
		       errand_is_due(errand, now_ns, WANTED_PERCENT, 0);
	if (picture->round.details & DETAIL_MQDS ||
	    (has_changed && now_ns - kfd->changed_ns >= SETTLED_NS))
		return errand_is_due(errand, now_ns, WANTED_PERCENT, SETTLED_NS);
	/* Without sysfs, nothing else would tell of a change. */
	bool is_wanted = has_changed || !errand->outcome.is_read || !picture->census.is_listed;

	return errand_is_due(errand, now_ns, BACKGROUND_PERCENT,
			     is_wanted ? MQDS_RETRY_NS : MQDS_INTERVAL_NS);
}

static void read_descriptors(struct kfd_source *kfd, struct snapshot *draft)
{
	struct picture *picture = &kfd->picture;

	if (picture->context->settings->mqds == MQDS_NEVER) {
		draft_set_source(draft, "mqds", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 "not read, because of --mqds never");
		return;
	}
	errand_collect(&kfd->descriptors, picture);
	if (mqds_is_due(kfd))
		errand_run(&kfd->descriptors, picture);
	errand_report(&kfd->descriptors, draft, picture->round.now_ns, true);
}

static void read_runlists(struct kfd_source *kfd, struct snapshot *draft)
{
	kfd->picture.rls_is_new = false;
	errand_collect(&kfd->runlists, &kfd->picture);
	errand_run(&kfd->runlists, &kfd->picture);
	errand_report(&kfd->runlists, draft, kfd->picture.round.now_ns, false);
}

/* A capture's is read once in any case, for the GPUs that it names. */
static void read_slots(struct kfd_source *kfd, struct snapshot *draft)
{
	struct picture *picture = &kfd->picture;
	bool is_live = picture->context->is_live;
	bool is_shown = picture->round.details & DETAIL_HQDS ||
			(picture->round.details & DETAIL_MQDS && join_needs_slots(picture));

	errand_collect(&kfd->slots, picture);
	if (is_shown ? errand_is_due(&kfd->slots, picture->round.now_ns, WANTED_PERCENT, SETTLED_NS)
		     : !is_live && !kfd->slots.began_ns.known)
		errand_run(&kfd->slots, picture);
	if (is_shown || !is_live)
		errand_report(&kfd->slots, draft, picture->round.now_ns, false);
	else
		hqds_free(&picture->hqds);
}

static bool locates_nothing(const struct census *census)
{
	bool has_queues = false;

	for_each(process, census->processes, census->count) {
		for_each(queue, process->queues, process->queue_count) {
			if (census_locates_indices(queue))
				return false;
			has_queues = true;
		}
	}
	return has_queues;
}

/* Why there is no activity to read; NULL if there is. */
static const char *find_obstacle(const struct kfd_source *kfd, struct snapshot *draft)
{
	const struct census *census = &kfd->picture.census;
	const struct source_status *mqds = snapshot_source(draft, "mqds");

	if (!census->is_live)
		return "a captured tree has no process memory; rates need a live node";
	if (!census->knows_pids)
		return OTHER_NAMESPACE;
	if (mqds->state == SOURCE_OK || !locates_nothing(census))
		return NULL;
	return arena_format(draft->arena,
			    "no runlist shows where the queues' indices are, nor mqds: %s",
			    mqds->reason);
}

static void read_activity(struct kfd_source *kfd, struct snapshot *draft)
{
	const char *obstacle = find_obstacle(kfd, draft);

	errand_collect(&kfd->activity, &kfd->picture);
	if (obstacle) {
		draft_set_source(draft, "activity", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 obstacle);
		return;
	}
	errand_run(&kfd->activity, &kfd->picture);
	errand_report(&kfd->activity, draft, kfd->picture.round.now_ns, false);
}

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct kfd_source *kfd = CONTAINER_OF(source, struct kfd_source, source);
	struct picture *picture = &kfd->picture;

	picture->round = *round;
	kfd->rounds++;
	read_sysfs(kfd, draft);
	if (picture->context->mode != MONITOR_ACT) {
		read_runlists(kfd, draft);
		read_slots(kfd, draft);
		/* Before the descriptors too, whose layout follows from their GPU. */
		join_gpus(picture);
		read_descriptors(kfd, draft);
		join_gpus(picture);
		if (picture->rls_is_new)
			join_runlists(picture);
		join_slots(picture);
		read_activity(kfd, draft);
	}
	publish(draft, picture);
}

static void close_source(struct source *source)
{
	struct kfd_source *kfd = CONTAINER_OF(source, struct kfd_source, source);

	errand_close(&kfd->runlists);
	errand_close(&kfd->slots);
	errand_close(&kfd->descriptors);
	errand_close(&kfd->activity);
	rls_free(&kfd->picture.rls);
	hqds_free(&kfd->picture.hqds);
	census_free(&kfd->picture.census);
	topology_free(&kfd->picture.topology);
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
	static const char *const kfd[] = { "sys/class/kfd", KFD_DEBUGFS, NULL };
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
	kfd->runlists.kind = &runlists_errand;
	kfd->slots.kind = &slots_errand;
	kfd->descriptors.kind = &descriptors_errand;
	kfd->activity.kind = &activity_errand;
	kfd->picture.context = context;
	kfd->picture.census = (struct census){
		.root_fd = context->root_fd,
		.is_live = context->is_live,
		.knows_pids = !context->is_live || procfs_in_host_pid_namespace(),
	};
	return &kfd->source;
}
