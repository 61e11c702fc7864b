#include "helpers/hold/main_loop.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/connections.h"
#include "helpers/hold/log.h"
#include "helpers/hold/own_cgroup.h"
#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "qos/signals.h"

#define RESTORE_INTERVAL_NS NS_PER_S

enum {
	POLL_SIGNALS,
	POLL_LISTENER,
	POLL_CONNECTIONS
};

struct holder {
	struct hold_target *target;
	struct claims claims;
	struct connections connections;
	struct holder_files files;
	pid_t pid;
	int signal_fd;
	int64_t now_ns;
	int64_t next_restore_ns;     /* when to check that the files are still there */
	struct hold_outcome outcome; /* unless it is HOLD_OK, why every claim must end */
	bool has_left_cgroups;
};

static void apply_event(struct holder *holder, enum claims_event_type type)
{
	holder->now_ns = clock_now_ns(&system_clock);
	claims_step(&holder->claims, &(struct claims_event){ .type = type }, holder->now_ns);
}

/* Any signal that we listen for asks us to let go. */
static struct hold_outcome handle_signal(const struct holder *holder)
{
	struct signalfd_siginfo signal;

	if (signals_read(holder->signal_fd, &signal))
		return hold_outcome(HOLD_RELEASED, (int)signal.ssi_signo);
	return hold_outcome(HOLD_OK, 0);
}

/* The target's next poll is never more than 250 ms away, which is well within the watchdog's 2 s.
 */
static int timeout_ms(const struct holder *holder)
{
	if (tracer_is_tracing())
		return 0;
	return clock_timeout_ms(&system_clock,
				MIN(claims_next_ns(&holder->claims), holder->target->next_poll_ns));
}

static struct hold_outcome wait_for_events(struct holder *holder)
{
	struct pollfd polled[POLL_CONNECTIONS + CONNECTIONS_MAX] = {
		[POLL_SIGNALS] = { .fd = holder->signal_fd, .events = POLLIN },
		[POLL_LISTENER] = { .fd = holder->files.listener_fd, .events = POLLIN },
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
	if (polled[POLL_LISTENER].revents &&
	    (fd = hold_socket_accept(holder->files.listener_fd)) >= 0)
		connections_add(&holder->connections, fd);
	return polled[POLL_SIGNALS].revents ? handle_signal(holder) : hold_outcome(HOLD_OK, 0);
}

/*
 * A script's claim has the holder move at once, since `suspend` checks where it is before exiting.
 * A console's does so only when it is made persistent, which keeps the key press fast.
 */
static void leave_cgroups_for_lasting_claim(struct holder *holder)
{
	for_each(claim, holder->claims.slots, HOLD_MAX_CLAIMS) {
		if (holder->has_left_cgroups || !claims_is_live(claim) ||
		    (claim->terms.kind != HOLD_KIND_SCRIPT && claim->ends_with_client))
			continue;
		own_cgroup_leave_all();
		holder->has_left_cgroups = true;
	}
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

static uint32_t count_queues(const struct hold_target *target)
{
	return target->suspended ? target->queues.count : target->listing.count;
}

static void write_status(const struct holder *holder)
{
	struct hold_status status = { .holder = holder->pid,
				      .queues = count_queues(holder->target) };

	claims_fill_status(&holder->claims, &status);
	hold_socket_write_status(holder->files.status_fd, &status);
}

static void reply_to_claimants(struct holder *holder, struct hold_outcome outcome)
{
	struct message state = {
		.outcome = outcome,
		.touched = holder->target->touched,
		.queues = count_queues(holder->target),
		.driver_ns = holder->target->queues.driver_ns,
	};

	log_unattended_ends(&holder->claims, holder->target->job.id.pid, outcome);
	connections_reply_to_claimants(&holder->connections, &state, holder->now_ns);
}

static bool is_needed(const struct holder *holder)
{
	return !holder->outcome.cause && claims_need(&holder->claims) != CLAIMS_NEED_NOTHING;
}

static struct hold_outcome poll_target(struct holder *holder)
{
	if (holder->now_ns >= holder->next_restore_ns) {
		holder->next_restore_ns = holder->now_ns + RESTORE_INTERVAL_NS;
		holder_files_restore(&holder->files);
	}
	holder->target->signals->extra = claims_release_signals(&holder->claims);
	return target_poll(holder->target, holder->now_ns);
}

/*
 * The loop itself runs under tracer_run(), and ends its thread after a pass that had to trace. So
 * the thread that a call needs is already running when a request for that call comes.
 */
static void run_until_traced(void *context)
{
	struct holder *holder = context;

	while (is_needed(holder) && !tracer_is_tracing()) {
		/* Signals that came during a trace are looked at straight after it. */
		if (holder->now_ns >= holder->target->next_poll_ns ||
		    holder->target->signals->was_traced)
			holder->outcome = poll_target(holder);
		if (!holder->outcome.cause)
			holder->outcome = wait_for_events(holder);
		leave_cgroups_for_lasting_claim(holder);
		if (!holder->outcome.cause)
			holder->outcome = apply_claims(holder);
		if (is_needed(holder)) {
			write_status(holder);
			reply_to_claimants(holder, holder->outcome);
		}
	}
}

static void release_and_report(struct holder *holder)
{
	struct hold_outcome failure;

	files_close(&holder->files.listener_fd);
	connections_notify_peers(&holder->connections, true);
	failure = target_release(holder->target);
	/* If we never attached, what an earlier holder left behind has yet to be repaired. */
	if (failure.cause)
		holder_files_remove(&holder->files, LOCK_TAKEN_OVER);
	else
		holder_files_remove(&holder->files, holder->target->touched
							    ? LOCK_ABSENT
							    : holder->files.inherited);
	reply_to_claimants(holder, failure.cause ? failure : holder->outcome);
}

struct hold_outcome main_loop_run(struct hold_target *target, int first_fd)
{
	static const int stop_signals[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT };
	struct holder holder = {
		.target = target,
		.connections = { .claims = &holder.claims,
				 .process = target->job.id,
				 .sees_signals = target->signals->watch.is_open },
		.pid = getpid(),
		.signal_fd = signals_open_fd(stop_signals, ARRAY_SIZE(stop_signals), NULL),
		.now_ns = clock_now_ns(&system_clock),
	};
	struct hold_outcome outcome = holder.signal_fd < 0
					      ? hold_outcome(HOLD_SYSTEM_ERROR, errno)
					      : holder_files_create(&holder.files, target->job.id);
	struct connection *first;

	if (outcome.cause)
		return outcome;
	claims_init(&holder.claims, holder.now_ns);
	first = connections_add(&holder.connections, first_fd);
	if (first)
		connections_receive(&holder.connections, first, holder.now_ns);
	while (is_needed(&holder)) {
		int error = tracer_run(run_until_traced, &holder);

		if (error)
			holder.outcome = hold_outcome(HOLD_SYSTEM_ERROR, error);
	}
	release_and_report(&holder);
	return hold_outcome(HOLD_OK, 0);
}
