#include "hold/client/holders.h"

#include <stdlib.h>
#include <unistd.h>

#include "hold/client/force_resume.h"
#include "hold/client/job_claim.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

/* An id is our pid and a serial number: unique on the node, and exact as a JSON number. */
#define SERIAL_BITS 31

struct holders_client {
	struct holders holders;
	struct holder_launcher launcher;
	struct job_claim *claims;
	struct force_resume *releases;
	uint64_t serial;
};

static struct holders_client *client_of(struct holders *holders)
{
	return CONTAINER_OF(holders, struct holders_client, holders);
}

static uint64_t place(struct holders *holders, const struct holders_request *request)
{
	struct holders_client *client = client_of(holders);
	uint64_t id = (uint64_t)getpid() << SERIAL_BITS | client->serial++ % (1ULL << SERIAL_BITS);

	job_claim_start(&client->claims, &client->launcher, id, request);
	return id;
}

static void toggle(struct holders *holders, uint64_t claim, bool suspend)
{
	struct job_claim *job = job_claim_find(client_of(holders)->claims, claim);

	if (job)
		job_claim_toggle(job, suspend);
}

static void apply(struct holders *holders, uint64_t claim, void (*action)(struct job_claim *job))
{
	struct job_claim *job = job_claim_find(client_of(holders)->claims, claim);

	if (job)
		action(job);
}

static void renew(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, job_claim_renew);
}

static void drop(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, job_claim_drop);
}

static void leave(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, job_claim_leave);
}

static bool inspect(struct holders *holders, const struct process_id *process,
		    struct hold_status *status)
{
	struct process_id holder;

	holder_process_find(&client_of(holders)->launcher, *process, &holder);
	if (!holder.pid || !hold_socket_read_status(process->pid, status) ||
	    status->holder != holder.pid)
		*status = (struct hold_status){ .holder = holder.pid };
	return holder.pid != 0;
}

static void release(struct holders *holders, const struct process_id *processes, size_t count,
		    holders_released_fn *done, void *context)
{
	struct holders_client *client = client_of(holders);

	force_resume_start(&client->releases, &client->launcher, processes, count, done, context);
}

static void destroy(struct holders *holders)
{
	struct holders_client *client = client_of(holders);

	while (client->claims)
		job_claim_free(client->claims);
	while (client->releases)
		force_resume_free(client->releases);
	holder_process_finish(&client->launcher);
	free(client);
}

struct holders *holders_create(struct loop *loop)
{
	static const struct holders_ops ops = {
		.place = place,
		.toggle = toggle,
		.renew = renew,
		.drop = drop,
		.leave = leave,
		.inspect = inspect,
		.release = release,
		.destroy = destroy,
	};
	struct holders_client *client = memory_alloc(1, sizeof(*client));

	client->holders.ops = &ops;
	/* A claim can outlive its claimant, whose pid may now be ours. */
	client->serial = (uint64_t)(loop_now_ns(loop) / NS_PER_US);
	holder_process_init(&client->launcher, loop);
	return &client->holders;
}
