#include "hold/client/holders.h"

#include <stdlib.h>
#include <unistd.h>

#include "hold/client/force_resume.h"
#include "hold/client/job_claim.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

/* An id is our pid and a serial number: unique on the node, and exact as a JSON number. */
#define SERIAL_BITS 31

struct client {
	struct holders holders;
	struct program program;
	struct lockstep *claims;
	struct release *releases;
	uint64_t serial;
};

static struct client *client_of(struct holders *holders)
{
	return CONTAINER_OF(holders, struct client, holders);
}

static uint64_t place(struct holders *holders, const struct holders_request *request)
{
	struct client *client = client_of(holders);
	uint64_t id = (uint64_t)getpid() << SERIAL_BITS | client->serial++ % (1ULL << SERIAL_BITS);

	lockstep_start(&client->claims, &client->program, id, request);
	return id;
}

static void toggle(struct holders *holders, uint64_t claim, bool suspend)
{
	struct lockstep *job = lockstep_find(client_of(holders)->claims, claim);

	if (job)
		lockstep_toggle(job, suspend);
}

static void apply(struct holders *holders, uint64_t claim, void (*action)(struct lockstep *job))
{
	struct lockstep *job = lockstep_find(client_of(holders)->claims, claim);

	if (job)
		action(job);
}

static void renew(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, lockstep_renew);
}

static void drop(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, lockstep_drop);
}

static void leave(struct holders *holders, uint64_t claim)
{
	apply(holders, claim, lockstep_leave);
}

static bool inspect(struct holders *holders, const struct process_id *process,
		    struct hold_status *status)
{
	struct process_id holder;

	program_find(&client_of(holders)->program, *process, &holder);
	if (!holder.pid || !channel_read_status(process->pid, status) ||
	    status->holder != holder.pid)
		*status = (struct hold_status){ .holder = holder.pid };
	return holder.pid != 0;
}

static void release(struct holders *holders, const struct process_id *processes, size_t count,
		    holders_released_fn *done, void *context)
{
	struct client *client = client_of(holders);

	release_start(&client->releases, &client->program, processes, count, done, context);
}

static void destroy(struct holders *holders)
{
	struct client *client = client_of(holders);

	while (client->claims)
		lockstep_free(client->claims);
	while (client->releases)
		release_free(client->releases);
	program_finish(&client->program);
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
	struct client *client = memory_alloc(1, sizeof(*client));

	client->holders.ops = &ops;
	/* A claim can outlive its claimant, whose pid may now be ours. */
	client->serial = (uint64_t)(loop_now_ns(loop) / NS_PER_US);
	program_init(&client->program, loop);
	return &client->holders;
}
