/* The real implementation of holders.h: it passes each call to a job_claim or a force_resume. */
#include "hold/client/holders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "hold/client/force_resume.h"
#include "hold/client/holder_process.h"
#include "hold/client/job_claim.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"

/* A claim's id is our pid and a serial number: unique on the node, and exact as a JSON number. */
#define SERIAL_BITS 31

struct holders_client {
	struct holders holders;
	int root_fd;
	/* Resumes have a worker of their own, so that one never waits behind a holder's start. */
	struct holder_launcher claim_launcher, resume_launcher;
	struct job_claim_list claims;
	struct force_resume_list resumes;
	uint64_t serial;
};

static struct holders_client *client_of(struct holders *holders)
{
	return CONTAINER_OF(holders, struct holders_client, holders);
}

static uint64_t place_claim(struct holders *holders, const struct holders_request *request)
{
	struct holders_client *client = client_of(holders);
	uint64_t id = (uint64_t)getpid() << SERIAL_BITS | client->serial++ % (1ULL << SERIAL_BITS);

	job_claim_start(&client->claims, &client->claim_launcher, id, request);
	return id;
}

/* Callers name a claim by its id, not by a pointer, because a claim can end at any moment. */
static void call_if_live(struct holders *holders, uint64_t id, void (*call)(struct job_claim *job))
{
	struct job_claim *job = job_claim_find(&client_of(holders)->claims, id);

	if (job)
		call(job);
}

static void toggle_claim(struct holders *holders, uint64_t id, bool suspend)
{
	struct job_claim *job = job_claim_find(&client_of(holders)->claims, id);

	if (job)
		job_claim_toggle(job, suspend);
}

static void renew_claim(struct holders *holders, uint64_t id)
{
	call_if_live(holders, id, job_claim_renew);
}

static void drop_claim(struct holders *holders, uint64_t id)
{
	call_if_live(holders, id, job_claim_drop);
}

static void leave_claim(struct holders *holders, uint64_t id)
{
	call_if_live(holders, id, job_claim_leave);
}

/* A status file that names another holder was left behind by one that was killed. */
static void read_status(const struct holder_entry *entry, struct hold_status *status)
{
	if (!hold_socket_read_status(entry->process.pid, status) ||
	    status->holder != entry->holder.pid)
		*status = (struct hold_status){ .holder = entry->holder.pid };
}

static bool inspect_process(struct holders *holders, const struct process_id *process,
			    struct hold_status *status)
{
	struct holder_entry entry = { .process = *process };

	holder_process_find(client_of(holders)->root_fd, *process, &entry.holder);
	read_status(&entry, status);
	return entry.holder.pid != 0;
}

static int inspect_all(struct holders *holders, holders_visit_fn *visit, void *context)
{
	struct holder_entry *entries;
	struct hold_status status;
	size_t count;
	int error = holder_identity_list(client_of(holders)->root_fd, &entries, &count);

	for_each(entry, entries, count) {
		read_status(entry, &status);
		visit(context, entry->process, &status);
	}
	free(entries);
	return -error;
}

static void release_processes(struct holders *holders, const struct process_id *processes,
			      size_t count, holders_released_fn *done, void *context)
{
	struct holders_client *client = client_of(holders);

	force_resume_start(&client->resumes, &client->resume_launcher, processes, count, done,
			   context);
}

static void destroy_client(struct holders *holders)
{
	struct holders_client *client = client_of(holders);

	while (!LIST_EMPTY(&client->claims))
		job_claim_free(LIST_FIRST(&client->claims));
	while (!LIST_EMPTY(&client->resumes))
		force_resume_free(LIST_FIRST(&client->resumes));
	holder_launcher_close(&client->resume_launcher);
	holder_launcher_close(&client->claim_launcher);
	files_close(&client->root_fd);
	free(client);
}

struct holders *holders_create(struct loop *loop)
{
	static const struct holders_ops ops = {
		.place = place_claim,
		.toggle = toggle_claim,
		.renew = renew_claim,
		.drop = drop_claim,
		.leave = leave_claim,
		.inspect = inspect_process,
		.inspect_all = inspect_all,
		.release = release_processes,
		.destroy = destroy_client,
	};
	struct holders_client *client = memory_alloc(1, sizeof(*client));

	client->holders.ops = &ops;
	client->root_fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	/* A claim can outlive its claimant, whose pid may now be ours, so serials must not repeat.
	 */
	client->serial = (uint64_t)(loop_now_ns(loop) / NS_PER_US);
	holder_launcher_init(&client->claim_launcher, loop, client->root_fd);
	holder_launcher_init(&client->resume_launcher, loop, client->root_fd);
	return &client->holders;
}
