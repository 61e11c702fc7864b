#include "helpers/hold/main_loop.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "helpers/hold/connections.h"
#include "helpers/hold/log.h"
#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define LONGEST_WAIT_NS (250 * NS_PER_MS) /* well within the lease */

enum {
	POLL_SIGNALS,
	POLL_LISTENER,
	POLL_LINKS
};

struct keeper {
	struct target *target;
	struct claims claims;
	struct links links;
	pid_t pid;
	int signal_fd, listener_fd, status_fd;
	int64_t now_ns;
};

static void step(struct keeper *keeper, enum claims_event_type type)
{
	keeper->now_ns = clock_now_ns(&system_clock);
	claims_step(&keeper->claims, &(struct claims_event){ .type = type }, keeper->now_ns);
}

static struct hold_outcome open_descriptors(struct keeper *keeper)
{
	static const int wanted[] = { SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	sigset_t signals;

	sigemptyset(&signals);
	for_each(signal, wanted, ARRAY_SIZE(wanted))
		sigaddset(&signals, *signal);
	keeper->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (keeper->signal_fd < 0)
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	keeper->listener_fd = channel_listen(keeper->target->process.pid);
	if (keeper->listener_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -keeper->listener_fd);
	keeper->status_fd = channel_create_status(keeper->target->process.pid);
	if (keeper->status_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -keeper->status_fd);
	return hold_outcome(HOLD_OK, 0);
}

static struct hold_outcome take_signal(struct keeper *keeper)
{
	struct signalfd_siginfo signal;

	if (read(keeper->signal_fd, &signal, sizeof(signal)) == sizeof(signal) &&
	    signal.ssi_signo != SIGCHLD)
		return hold_outcome(HOLD_RELEASED, (int)signal.ssi_signo);
	return tracer_forward(keeper->target->root_fd, keeper->target->process.pid);
}

static int timeout_ms(const struct keeper *keeper)
{
	int64_t due_ns = MIN(claims_next_ns(&keeper->claims), keeper->now_ns + LONGEST_WAIT_NS);

	if (keeper->target->attached)
		due_ns = MIN(due_ns, keeper->target->next_pass_ns);
	return clock_timeout_ms(&system_clock, due_ns);
}

static struct hold_outcome take_events(struct keeper *keeper)
{
	struct pollfd polled[POLL_LINKS + LINKS_MAX] = {
		[POLL_SIGNALS] = { .fd = keeper->signal_fd, .events = POLLIN },
		[POLL_LISTENER] = { .fd = keeper->listener_fd, .events = POLLIN },
	};
	struct link *links[POLL_LINKS + LINKS_MAX];
	nfds_t count = POLL_LINKS;
	int fd;

	for_each(link, keeper->links.all, LINKS_MAX) {
		if (link->role == LINK_CLOSED)
			continue;
		links[count] = link;
		polled[count++] = (struct pollfd){ .fd = link->fd, .events = POLLIN };
	}
	lease_renew();
	if (poll(polled, count, timeout_ms(keeper)) < 0 && errno != EINTR)
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	keeper->now_ns = clock_now_ns(&system_clock);
	for (nfds_t i = POLL_LINKS; i < count; i++)
		if (polled[i].revents && links[i]->role != LINK_CLOSED)
			links_receive(&keeper->links, links[i], keeper->now_ns);
	if (polled[POLL_LISTENER].revents && (fd = channel_accept(keeper->listener_fd)) >= 0)
		links_add(&keeper->links, fd);
	return polled[POLL_SIGNALS].revents ? take_signal(keeper) : hold_outcome(HOLD_OK, 0);
}

/* One call at a time, since claims can run out during a slow one. */
static struct hold_outcome meet_claims(struct keeper *keeper)
{
	struct target *target = keeper->target;
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);

	target->queues.driver_ns = 0;
	while (!outcome.cause) {
		step(keeper, target->suspended ? CLAIMS_QUEUES_SUSPENDED : CLAIMS_QUEUES_RESUMED);
		links_tell_peers(&keeper->links, false);

		enum claims_need need = claims_need(&keeper->claims);

		if (need >= CLAIMS_NEED_ATTACHED && !target->attached)
			outcome = target_attach(target);
		else if (need == CLAIMS_NEED_SUSPENDED && !target->suspended)
			outcome = target_suspend(target, claims_grace(&keeper->claims),
						 keeper->now_ns);
		else if (need != CLAIMS_NEED_SUSPENDED && need != CLAIMS_NEED_NOTHING &&
			 target->suspended)
			outcome = target_resume(target);
		else
			break;
	}
	return outcome;
}

static void publish(const struct keeper *keeper)
{
	struct hold_status status = { .holder = keeper->pid,
				      .queues = keeper->target->queues.count };

	claims_describe(&keeper->claims, &status);
	channel_write_status(keeper->status_fd, &status);
}

static void answer(struct keeper *keeper, struct hold_outcome outcome)
{
	struct message facts = {
		.outcome = outcome,
		.touched = keeper->target->touched,
		.queues = keeper->target->queues.count,
		.driver_ns = keeper->target->queues.driver_ns,
	};

	log_orphans(&keeper->claims, keeper->target->process.pid, outcome);
	links_tell_claimants(&keeper->links, &facts, keeper->now_ns);
}

static struct hold_outcome serve(struct keeper *keeper)
{
	struct target *target = keeper->target;
	struct hold_outcome outcome = meet_claims(keeper);

	while (!outcome.cause && claims_need(&keeper->claims) != CLAIMS_NEED_NOTHING) {
		publish(keeper);
		answer(keeper, outcome);
		if (target->attached && keeper->now_ns >= target->next_pass_ns)
			outcome = target_pass(target, keeper->now_ns);
		if (!outcome.cause)
			outcome = take_events(keeper);
		if (!outcome.cause)
			outcome = meet_claims(keeper);
	}
	return outcome;
}

struct hold_outcome keeper_run(struct target *target, int first_fd)
{
	struct keeper keeper = {
		.target = target,
		.links = { .claims = &keeper.claims, .process = target->process },
		.pid = getpid(),
		.now_ns = clock_now_ns(&system_clock),
	};
	struct hold_outcome outcome = open_descriptors(&keeper);
	struct link *first;

	if (outcome.cause)
		return outcome;
	claims_init(&keeper.claims, keeper.now_ns);
	first = links_add(&keeper.links, first_fd);
	if (first)
		links_receive(&keeper.links, first, keeper.now_ns);
	outcome = serve(&keeper);

	close(keeper.listener_fd);
	links_tell_peers(&keeper.links, true);
	target_release(target);
	channel_remove(target->process.pid);
	answer(&keeper, outcome);
	return hold_outcome(HOLD_OK, 0);
}
