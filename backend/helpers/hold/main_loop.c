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
#include "qos/signals.h"

#define LONGEST_WAIT_NS (250 * NS_PER_MS) /* well within the watchdog's 2 s */

enum {
	POLL_SIGNALS,
	POLL_LISTENER,
	POLL_CONNECTIONS
};

struct holder {
	struct hold_target *target;
	struct claims claims;
	struct connections connections;
	pid_t pid;
	int signal_fd, listener_fd, status_fd;
	int64_t now_ns;
};

static void apply_event(struct holder *holder, enum claims_event_type type)
{
	holder->now_ns = clock_now_ns(&system_clock);
	claims_step(&holder->claims, &(struct claims_event){ .type = type }, holder->now_ns);
}

static struct hold_outcome open_descriptors(struct holder *holder)
{
	static const int wanted[] = { SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT };

	holder->signal_fd = signals_open_fd(wanted, ARRAY_SIZE(wanted), NULL);
	if (holder->signal_fd < 0)
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	holder->listener_fd = hold_socket_listen(holder->target->process.pid);
	if (holder->listener_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -holder->listener_fd);
	holder->status_fd = hold_socket_create_status(holder->target->process.pid);
	if (holder->status_fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -holder->status_fd);
	return hold_outcome(HOLD_OK, 0);
}

/* SIGCHLD means that the traced job has stopped for a signal. Any other asks us to let go. */
static struct hold_outcome handle_signal(struct holder *holder)
{
	struct signalfd_siginfo signal;

	if (signals_read(holder->signal_fd, &signal) && signal.ssi_signo != SIGCHLD)
		return hold_outcome(HOLD_RELEASED, (int)signal.ssi_signo);
	return tracer_forward(holder->target->root_fd, holder->target->process.pid);
}

static int timeout_ms(const struct holder *holder)
{
	int64_t due_ns = MIN(claims_next_ns(&holder->claims), holder->now_ns + LONGEST_WAIT_NS);

	if (holder->target->attached)
		due_ns = MIN(due_ns, holder->target->next_poll_ns);
	return clock_timeout_ms(&system_clock, due_ns);
}

static struct hold_outcome wait_for_events(struct holder *holder)
{
	struct pollfd polled[POLL_CONNECTIONS + CONNECTIONS_MAX] = {
		[POLL_SIGNALS] = { .fd = holder->signal_fd, .events = POLLIN },
		[POLL_LISTENER] = { .fd = holder->listener_fd, .events = POLLIN },
	};
	struct connection *connections[POLL_CONNECTIONS + CONNECTIONS_MAX];
	nfds_t count = POLL_CONNECTIONS;
	int fd;

	for_each(connection, holder->connections.all, CONNECTIONS_MAX) {
		if (connection->role == CONNECTION_CLOSED)
			continue;
		connections[count] = connection;
		polled[count++] = (struct pollfd){ .fd = connection->fd, .events = POLLIN };
	}
	watchdog_renew();
	if (poll(polled, count, timeout_ms(holder)) < 0 && errno != EINTR)
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	holder->now_ns = clock_now_ns(&system_clock);
	for (nfds_t i = POLL_CONNECTIONS; i < count; i++)
		if (polled[i].revents && connections[i]->role != CONNECTION_CLOSED)
			connections_receive(&holder->connections, connections[i], holder->now_ns);
	if (polled[POLL_LISTENER].revents && (fd = hold_socket_accept(holder->listener_fd)) >= 0)
		connections_add(&holder->connections, fd);
	return polled[POLL_SIGNALS].revents ? handle_signal(holder) : hold_outcome(HOLD_OK, 0);
}

/*
 * Attaches, suspends or resumes until the queues are as the claims need them. The claims are
 * consulted again after each driver call, since one can expire during a slow call.
 */
static struct hold_outcome apply_claims(struct holder *holder)
{
	struct hold_target *target = holder->target;
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);

	target->queues.driver_ns = 0;
	while (!outcome.cause) {
		apply_event(holder,
			    target->suspended ? CLAIMS_QUEUES_SUSPENDED : CLAIMS_QUEUES_RESUMED);
		connections_notify_peers(&holder->connections, false);

		enum claims_need need = claims_need(&holder->claims);

		if (need >= CLAIMS_NEED_ATTACHED && !target->attached)
			outcome = target_attach(target);
		else if (need == CLAIMS_NEED_SUSPENDED && !target->suspended)
			outcome = target_suspend(target, claims_grace(&holder->claims),
						 holder->now_ns);
		else if (need != CLAIMS_NEED_SUSPENDED && need != CLAIMS_NEED_NOTHING &&
			 target->suspended)
			outcome = target_resume(target);
		else
			break;
	}
	return outcome;
}

static void write_status(const struct holder *holder)
{
	struct hold_status status = { .holder = holder->pid,
				      .queues = holder->target->queues.count };

	claims_fill_status(&holder->claims, &status);
	hold_socket_write_status(holder->status_fd, &status);
}

static void reply_to_claimants(struct holder *holder, struct hold_outcome outcome)
{
	struct message state = {
		.outcome = outcome,
		.touched = holder->target->touched,
		.queues = holder->target->queues.count,
		.driver_ns = holder->target->queues.driver_ns,
	};

	log_unattended_ends(&holder->claims, holder->target->process.pid, outcome);
	connections_reply_to_claimants(&holder->connections, &state, holder->now_ns);
}

static struct hold_outcome run_until_released(struct holder *holder)
{
	struct hold_target *target = holder->target;
	struct hold_outcome outcome = apply_claims(holder);

	while (!outcome.cause && claims_need(&holder->claims) != CLAIMS_NEED_NOTHING) {
		write_status(holder);
		reply_to_claimants(holder, outcome);
		if (target->attached && holder->now_ns >= target->next_poll_ns)
			outcome = target_poll(target, holder->now_ns);
		if (!outcome.cause)
			outcome = wait_for_events(holder);
		if (!outcome.cause)
			outcome = apply_claims(holder);
	}
	return outcome;
}

struct hold_outcome main_loop_run(struct hold_target *target, int first_fd)
{
	struct holder holder = {
		.target = target,
		.connections = { .claims = &holder.claims, .process = target->process },
		.pid = getpid(),
		.now_ns = clock_now_ns(&system_clock),
	};
	struct hold_outcome outcome = open_descriptors(&holder);
	struct connection *first;

	if (outcome.cause)
		return outcome;
	claims_init(&holder.claims, holder.now_ns);
	first = connections_add(&holder.connections, first_fd);
	if (first)
		connections_receive(&holder.connections, first, holder.now_ns);
	outcome = run_until_released(&holder);

	close(holder.listener_fd);
	connections_notify_peers(&holder.connections, true);
	target_release(target);
	hold_socket_remove(target->process.pid);
	reply_to_claimants(&holder, outcome);
	return hold_outcome(HOLD_OK, 0);
}
