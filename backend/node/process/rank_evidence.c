#include "node/process/rank_evidence.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Module systems make long environments, and launchers add their variables at the end. */
#define ENVIRONMENT_SIZE ((size_t)512 * 1024)
#define MAX_RANKS 10000000
#define RAY_LOG_JOB_PREFIX ":job_id:"
#define RAY_LOG_START_SIZE 2048
#define HEX_DIGITS "0123456789abcdef"

struct environment {
	const char *text;
	size_t length;
};

/* Returns the value of the variable @name, or NULL if it is missing or empty. */
static const char *find_variable(const struct environment *environment, const char *name)
{
	const char *end = environment->text + environment->length;

	for (const char *each = environment->text; each < end; each += strlen(each) + 1) {
		const char *rest = text_after(each, name);

		if (rest && rest[0] == '=')
			return rest[1] ? rest + 1 : NULL;
	}
	return NULL;
}

static struct opt_int find_number(const struct environment *environment, const char *name)
{
	const char *text = find_variable(environment, name);
	struct opt_int number = { 0 };

	number.known = text && text_to_int(text, 0, MAX_RANKS, &number.value);
	return number;
}

/*
 * The variables of each kind of launcher. A launcher passes on those of the one that started it, as
 * torchrun does under srun, so the kinds that run innermost come first.
 */
static const struct launcher_variables {
	const char *kind, *rank, *local_rank, *world_size;
	const char *job[2]; /* together they name the job */
} launcher_variables[] = {
	{ "torch", "RANK", "LOCAL_RANK", "WORLD_SIZE", { "MASTER_ADDR", "MASTER_PORT" } },
	{ "ompi",
	  "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_LOCAL_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE" } },
	{ "pmi", "PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE", { "PMI_JOBID", "PMI_SIZE" } },
	{ "slurm",
	  "SLURM_PROCID",
	  "SLURM_LOCALID",
	  "SLURM_STEP_NUM_TASKS",
	  { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
};

static struct rank_evidence parse_kind(const struct environment *environment,
				       const struct launcher_variables *names)
{
	const char *first = find_variable(environment, names->job[0]);
	const char *second = find_variable(environment, names->job[1]);
	struct rank_evidence evidence = {
		.rank = find_number(environment, names->rank),
		.local_rank = find_number(environment, names->local_rank),
		.world_size = find_number(environment, names->world_size),
	};

	/* A name that was cut short could equal another job's, so a long one is not used. */
	if (first && second && strlen(first) + strlen(second) < sizeof(evidence.rendezvous) - 16)
		text_format(evidence.rendezvous, sizeof(evidence.rendezvous), "%s %s:%s",
			    names->kind, first, second);
	return evidence;
}

/* Ray writes a job's id in hexadecimal, and one of only f's means that there is no job yet. */
static void set_ray_job(struct rank_evidence *evidence, const char *id)
{
	size_t length = id ? strspn(id, HEX_DIGITS) : 0;

	if (length && length < sizeof(evidence->ray_job) && strspn(id, "f") < length)
		text_format(evidence->ray_job, sizeof(evidence->ray_job), "%.*s", (int)length, id);
}

struct rank_evidence rank_evidence_parse(const char *text, size_t length)
{
	struct environment environment = { text, length };
	struct opt_int node_rank = find_number(&environment, "NODE_RANK");
	struct rank_evidence found = { 0 };

	for_each(names, &launcher_variables[0], ARRAY_SIZE(launcher_variables)) {
		struct rank_evidence evidence = parse_kind(&environment, names);

		if (evidence.rank.known || evidence.local_rank.known) {
			found = evidence;
			break;
		}
	}
	/* Lightning gives only these two. On the first node a local rank is also the rank. */
	if (!found.rank.known && node_rank.known && node_rank.value == 0)
		found.rank = found.local_rank;
	/* A batch script has SLURM_PROCID=0 without being a task of any step. */
	if (!found.world_size.known && !find_variable(&environment, "RANK") &&
	    !find_variable(&environment, "LOCAL_RANK"))
		found = (struct rank_evidence){ 0 };
	set_ray_job(&found, find_variable(&environment, "RAY_JOB_ID"));
	return found;
}

/*
 * Ray starts some workers before any job needs them, so their environment names none. Each worker
 * writes its job's id at the start of its log, which is its standard output. Only a regular file is
 * opened, because reading a pipe would take the job's output and opening a device can act on it.
 * It must also be the worker's own: anyone can have a descriptor for a file that only root may
 * read.
 */
static void read_ray_log(int root_fd, pid_t pid, struct rank_evidence *evidence)
{
	char path[64], text[RAY_LOG_START_SIZE];
	int fd = openat(root_fd, text_format(path, sizeof(path), "proc/%d/fd/1", pid),
			O_PATH | O_CLOEXEC);
	struct stat status;
	uint64_t uid;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
	    procfs_read_status(root_fd, pid, "Uid", 10, &uid) && status.st_uid == uid &&
	    files_read(AT_FDCWD, text, sizeof(text), "/proc/self/fd/%d", fd) > 0) {
		const char *line = strstr(text, RAY_LOG_JOB_PREFIX);

		set_ray_job(evidence, line ? line + strlen(RAY_LOG_JOB_PREFIX) : NULL);
	}
	files_close(&fd);
}

struct rank_evidence rank_evidence_read(int root_fd, pid_t pid, bool is_ray_worker)
{
	/* After free() of a block this large, glibc would keep up to 1 MiB for every thread. */
	void *pages = mmap(NULL, ENVIRONMENT_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *text = memory_require(pages == MAP_FAILED ? NULL : pages);
	ssize_t length = files_read(root_fd, text, ENVIRONMENT_SIZE, "proc/%d/environ", pid);
	struct rank_evidence evidence = { 0 };

	if (length > 0)
		evidence = rank_evidence_parse(text, (size_t)length);
	munmap(text, ENVIRONMENT_SIZE);
	if (is_ray_worker && !evidence.ray_job[0])
		read_ray_log(root_fd, pid, &evidence);
	return evidence;
}
