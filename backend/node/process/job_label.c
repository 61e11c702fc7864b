#include "node/process/job_label.h"

#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define CONTAINER_ID_LENGTH 64
#define POD_UID_MIN_LENGTH 32
#define SLUID_DIGITS "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#define SLUID_DIGIT_COUNT 13

/* What the outer folders of a path have said. */
struct cgroup_walk {
	struct job_labels *labels;
	bool in_slurm, in_kubernetes, in_user_manager;
	const char *runtime;
	size_t path_length; /* up to the end of the present folder */
};

/* Returns where to write the label of that @kind, which the present folder gives. */
static char *claim_label(struct cgroup_walk *walk, enum job_label_kind kind)
{
	walk->labels->path_length[kind] = walk->path_length;
	return walk->labels->text[kind];
}

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length > suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool job_label_is_unit(const char *name)
{
	return ends_with(name, ".service") || ends_with(name, ".scope");
}

static void find_unit(struct cgroup_walk *walk, const char *folder)
{
	if (!job_label_is_unit(folder))
		return;
	memcpy(walk->labels->text[JOB_LABEL_UNIT], folder, strlen(folder) + 1);
	walk->labels->is_user_unit = walk->in_user_manager;
	walk->in_user_manager |= text_after(folder, "user@") != NULL;
}

/* Slurm writes a job's unique id as "s" and a number in Crockford's base 32. */
static bool is_sluid(const char *folder)
{
	const char *digits = text_after(folder, "s");

	return digits && strspn(digits, SLUID_DIGITS) == SLUID_DIGIT_COUNT &&
	       !digits[SLUID_DIGIT_COUNT];
}

/* A job's folder is "job_NUMBER", or by default its bare SLUID since Slurm 26.05. */
static void find_slurm_job(struct cgroup_walk *walk, const char *folder)
{
	const char *number = text_after(folder, "job_");
	uint64_t job;

	if (walk->in_slurm && (number ? text_to_u64(number, 10, &job) : is_sluid(folder)))
		text_format(claim_label(walk, JOB_LABEL_SLURM), JOB_LABEL_SIZE, "slurm:%s",
			    number ? number : folder);
	walk->in_slurm |= strstr(folder, "slurm") != NULL;
}

/*
 * A pod's folder is "podUID" under the cgroupfs driver, and like "kubepods-burstable-podUID.slice"
 * under systemd's.
 */
static void find_pod(struct cgroup_walk *walk, const char *folder)
{
	const char *marker = strstr(folder, "-pod");
	const char *uid = text_after(marker ? marker + 1 : folder, "pod");

	walk->in_kubernetes |= strstr(folder, "kubepods") != NULL;
	if (walk->in_kubernetes && uid && strspn(uid, HEX_DIGITS "-_") >= POD_UID_MIN_LENGTH)
		text_format(claim_label(walk, JOB_LABEL_POD), JOB_LABEL_SIZE, "pod:%.8s", uid);
}

static void find_container(struct cgroup_walk *walk, const char *folder)
{
	static const struct {
		const char *prefix, *runtime;
	} scopes[] = {
		{ "docker-", "docker" },      { "libpod-", "podman" },
		{ "nerdctl-", "containerd" }, { "cri-containerd-", "containerd" },
		{ "crio-", "crio" },
	};
	const char *id = folder, *runtime = walk->runtime;

	for_each(scope, scopes, ARRAY_SIZE(scopes)) {
		if (text_after(folder, scope->prefix)) {
			id = text_after(folder, scope->prefix);
			runtime = scope->runtime;
		}
	}
	if (strspn(id, HEX_DIGITS) == CONTAINER_ID_LENGTH)
		text_format(claim_label(walk, JOB_LABEL_CONTAINER), JOB_LABEL_SIZE, "%s:%.12s",
			    runtime, id);
	if (strcmp(folder, "docker") == 0)
		walk->runtime = "docker";
}

enum job_label_kind job_labels_parse(const char *path, struct job_labels *labels)
{
	/* containerd puts a bare id under the name of its namespace, which can be anything. */
	struct cgroup_walk walk = { .labels = labels, .runtime = "containerd" };
	const char *start = path;
	enum job_label_kind kind = 0;

	memset(labels, 0, sizeof(*labels));
	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");
		char folder[JOB_LABEL_SIZE];

		text_format(folder, sizeof(folder), "%.*s", (int)length, path);
		walk.path_length = (size_t)(path - start) + length;
		find_slurm_job(&walk, folder);
		find_pod(&walk, folder);
		find_container(&walk, folder);
		find_unit(&walk, folder);
		path += length;
	}
	while (kind < JOB_LABEL_KINDS && !labels->text[kind][0])
		kind++;
	return kind;
}

/* Under cgroup v1 the hierarchies differ: systemd's shows a Slurm job as slurmd.service. */
const char *job_label_choose_cgroup(char *text)
{
	const char *best = NULL;
	enum job_label_kind best_kind = JOB_LABEL_KINDS;
	char *rest;

	for (char *line = strtok_r(text, "\r\n", &rest); line;
	     line = strtok_r(NULL, "\r\n", &rest)) {
		const char *path = strstr(line, ":/");
		struct job_labels labels;

		if (!path)
			continue;
		enum job_label_kind kind = job_labels_parse(++path, &labels);

		if (!best || kind < best_kind ||
		    (kind == best_kind && strlen(path) > strlen(best))) {
			best = path;
			best_kind = kind;
		}
	}
	return best;
}
