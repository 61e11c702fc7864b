#include "hold/client/job_claim.h"

#include <stdlib.h>

#include "hold/client/holder_conn.h"
#include "hold/protocol/claims.h"
#include "hold/protocol/error_text.h"
#include "qos/memory.h"

#define REPLY_TIMEOUT_NS (30 * NS_PER_S)
_Static_assert(REPLY_TIMEOUT_NS > HOLD_WATCHDOG_LONG_NS, "a stuck holder must be dead by then");
_Static_assert(REPLY_TIMEOUT_NS < CLAIMS_STEP_NS, "the other holders must still be waiting");

/* Except in STEP_PLACED and STEP_LINGER, we are waiting for every holder's reply. */
enum job_claim_step {
	STEP_CLAIM,
	STEP_ATTACH,
	STEP_ACTIVATE, /* the first SUSPEND or RUN */
	STEP_PLACED,
	STEP_CHANGE, /* a toggle or a renewal */
	STEP_END,
	STEP_LINGER, /* the end has been reported, but our connections keep the holders attached */
};

struct job_claim {
	LIST_ENTRY(job_claim) link;
	struct holder_launcher *launcher;
	uint64_t id;
	struct holders_request request;
	struct holder_conn *ranks;
	size_t count;

	enum job_claim_step step;
	bool placed, dropped, may_linger;
	bool suspending; /* what the holders were last asked */
	/* Calls that came while the holders were busy, and are sent when they have replied. */
	bool toggle_pending, toggle_suspends, renewal_pending;
	int64_t called_ns; /* when the call that is under way was made, or 0 */
	int64_t toggle_called_ns;
	struct holders_event event;  /* the one reported last, or about to be */
	struct hold_outcome outcome; /* why the claim ends */
	struct loop_timer advance_timer, reply_timer;
};

static int64_t now_ns(const struct job_claim *job)
{
	return loop_now_ns(job->launcher->loop);
}

static void enter_step(struct job_claim *job, enum job_claim_step step)
{
	bool expects_reply = step != STEP_PLACED && step != STEP_LINGER;

	job->step = step;
	loop_arm(job->launcher->loop, &job->reply_timer,
		 expects_reply ? now_ns(job) + REPLY_TIMEOUT_NS : TIME_NEVER);
}

static void send_to_all(struct job_claim *job, enum job_claim_step step, enum message_type type)
{
	for (size_t i = 0; i < job->count; i++) {
		struct message request = { .type = type };

		if (type == MESSAGE_ATTACH)
			request.claim = job->request.terms.release_signals;
		/* Each holder watches the next one, so that they end together without us. */
		if (type == MESSAGE_ATTACH && job->count > 1)
			request.process = job->ranks[(i + 1) % job->count].claim.process;
		holder_conn_send(&job->ranks[i], &request);
	}
	enter_step(job, step);
}

static void send_toggle(struct job_claim *job, enum job_claim_step step, bool suspend)
{
	job->suspending = suspend;
	send_to_all(job, step, suspend ? MESSAGE_SUSPEND : MESSAGE_RUN);
}

/*
 * A request of the service waits for each suspend, so a suspend does not wait for the slowest
 * rank to answer a renewal or a resume. Everything else does, which merges rapid toggles.
 */
static void send_pending(struct job_claim *job)
{
	bool overtakes = job->step == STEP_CHANGE && job->toggle_pending && job->toggle_suspends &&
			 !job->suspending;

	if (job->step != STEP_PLACED && !overtakes)
		return;
	if (job->toggle_pending) {
		job->toggle_pending = false;
		job->called_ns = job->toggle_called_ns;
		send_toggle(job, STEP_CHANGE, job->toggle_suspends);
	} else if (job->renewal_pending) {
		job->renewal_pending = false;
		send_to_all(job, STEP_CHANGE, MESSAGE_RENEW);
	}
}

/* Combines the ranks' latest replies into job->event, with the time that the call took. */
static void combine_replies(struct job_claim *job)
{
	struct holders_event *event = &job->event;

	*event = (struct holders_event){
		.claim = job->id,
		.suspended = true,
		.took_ns = job->called_ns ? now_ns(job) - job->called_ns : 0,
		.deadline_ns = HOLD_NO_LIMIT,
	};
	for_each(rank, job->ranks, job->count) {
		event->suspended &= rank->reply.suspended;
		event->in_min_run |= rank->reply.in_min_run;
		event->queues += rank->reply.queues;
		event->driver_ns = MAX(event->driver_ns, rank->reply.driver_ns);
		if (rank->reply.type != MESSAGE_ENDED)
			event->deadline_ns = MIN(event->deadline_ns, rank->reply.deadline_ns);
	}
	job->called_ns = 0;
}

/* The listener may free the claim, so callers must not touch it afterwards. */
static void report_state(struct job_claim *job)
{
	struct holders_event event = job->event;

	event.type = job->placed ? HOLDERS_CHANGED : HOLDERS_PLACED;
	job->placed = true;
	enter_step(job, STEP_PLACED);
	send_pending(job);
	event.suspended &= job->suspending;
	job->request.notify(job->request.context, &event);
}

static void report_end(struct job_claim *job)
{
	struct holders_request request = job->request;
	struct holders_event event;
	char message[HOLD_ERROR_TEXT_SIZE];
	bool touched = false;
	pid_t pid = job->event.pid;

	if (!job->outcome.cause)
		job->outcome = hold_outcome(job->dropped ? HOLD_DROPPED : HOLD_PEER, 0);
	for_each(rank, job->ranks, job->count)
		touched |= rank->touched;
	combine_replies(job);
	event = job->event;
	event.type = job->placed ? HOLDERS_ENDED : touched ? HOLDERS_FAILED : HOLDERS_REFUSED;
	event.suspended = event.in_min_run = false;
	event.cause = job->outcome.cause;
	event.detail = job->outcome.detail;
	event.pid = pid || !job->count ? pid : job->ranks[0].claim.process.pid;
	event.message = hold_error_text(job->outcome, event.pid, message);
	if (job->may_linger && (event.cause == HOLD_DROPPED || event.cause == HOLD_DEADLINE)) {
		enter_step(job, STEP_LINGER);
		loop_arm(job->launcher->loop, &job->advance_timer, 0);
	} else {
		job_claim_free(job);
	}
	request.notify(request.context, &event);
}

static void begin_end(struct job_claim *job)
{
	job->may_linger = job->placed && job->request.terms.linger_ns > 0;
	job->called_ns = 0;
	for_each(rank, job->ranks, job->count)
		holder_conn_drop(rank, job->may_linger);
	enter_step(job, STEP_END);
}

/*
 * When one rank's hold ends, the other ranks end theirs too and may tell us first. So the cause
 * that we report is the first one that is neither that (HOLD_PEER) nor our own drop.
 */
static void advance_end(struct job_claim *job)
{
	bool settled = true;

	for_each(rank, job->ranks, job->count) {
		enum hold_cause cause = rank->outcome.cause;

		if (!job->outcome.cause && cause && cause != HOLD_PEER && cause != HOLD_DROPPED) {
			job->outcome = rank->outcome;
			job->event.pid = rank->claim.process.pid;
		}
		settled &= holder_conn_is_settled(rank, job->may_linger);
	}
	if (settled)
		report_end(job);
}

/* Each holder hangs up when its linger time is over. */
static void advance_linger(struct job_claim *job)
{
	for_each(rank, job->ranks, job->count)
		if (holder_conn_is_connected(rank))
			return;
	job_claim_free(job);
}

/* A holder speaks unasked when it begins or ends a minimum run. */
static void report_notice(struct job_claim *job)
{
	struct holders_event last = job->event;

	combine_replies(job);
	if (job->event.suspended != last.suspended || job->event.in_min_run != last.in_min_run)
		report_state(job);
}

static void begin_next_step(struct job_claim *job)
{
	switch (job->step) {
	case STEP_CLAIM:
		send_to_all(job, STEP_ATTACH, MESSAGE_ATTACH);
		break;
	case STEP_ATTACH:
		send_toggle(job, STEP_ACTIVATE, !job->request.running);
		break;
	case STEP_PLACED:
		report_notice(job);
		break;
	default:
		combine_replies(job);
		report_state(job);
	}
}

/* The state machine's one entry point. It runs whenever any rank has news. */
static void advance_claim(void *context)
{
	struct job_claim *job = context;
	bool ended = job->outcome.cause, waiting = false;

	for_each(rank, job->ranks, job->count) {
		ended |= rank->outcome.cause != HOLD_OK;
		waiting |= rank->unanswered > 0;
	}
	if (ended && job->step < STEP_END)
		begin_end(job);
	if (job->step == STEP_LINGER)
		advance_linger(job);
	else if (job->step == STEP_END)
		advance_end(job);
	else if (!waiting)
		begin_next_step(job);
}

/* Gives up on the ranks that have not replied. A holder that wakes later finds our drop. */
static void on_reply_timeout(void *context)
{
	struct job_claim *job = context;

	for_each(rank, job->ranks, job->count) {
		if (job->step == STEP_END ? holder_conn_is_settled(rank, job->may_linger)
					  : !rank->unanswered)
			continue;
		if (holder_conn_is_connected(rank))
			holder_conn_drop(rank, false);
		holder_conn_close(rank);
	}
	advance_claim(job);
}

static struct hold_outcome check_request(const struct holders_request *request)
{
	if (request->count > HOLDERS_MAX_PROCESSES)
		return hold_outcome(HOLD_TOO_MANY_PROCESSES, HOLDERS_MAX_PROCESSES);
	if (!request->count || !claims_terms_are_valid(&request->terms) ||
	    (request->running && request->terms.kind != HOLD_KIND_GOVERNOR))
		return hold_outcome(HOLD_BAD_REQUEST, 0);
	return hold_outcome(HOLD_OK, 0);
}

void job_claim_start(struct job_claim_list *list, struct holder_launcher *launcher, uint64_t id,
		     const struct holders_request *request)
{
	struct job_claim *job = memory_alloc(1, sizeof(*job));
	struct message claim = { .type = MESSAGE_CLAIM, .claim = id, .terms = request->terms };

	*job = (struct job_claim){
		.launcher = launcher,
		.id = id,
		.request = *request,
		.called_ns = loop_now_ns(launcher->loop),
		.event.pid = request->count ? request->processes[0].pid : 0,
		.outcome = check_request(request),
		.advance_timer = { .handle = advance_claim, .context = job },
		.reply_timer = { .handle = on_reply_timeout, .context = job },
	};
	LIST_INSERT_HEAD(list, job, link);
	job->request.processes = NULL;
	job->count = job->outcome.cause ? 0 : request->count;
	job->ranks = memory_alloc(job->count, sizeof(*job->ranks));
	for (size_t i = 0; i < job->count; i++) {
		claim.process = request->processes[i];
		holder_conn_open(&job->ranks[i], launcher, &claim, advance_claim, job);
	}
	enter_step(job, STEP_CLAIM);
	loop_arm(launcher->loop, &job->advance_timer, 0);
}

struct job_claim *job_claim_find(struct job_claim_list *list, uint64_t id)
{
	struct job_claim *job;

	LIST_FOREACH(job, list, link)
		if (job->id == id && job->step != STEP_LINGER)
			return job;
	return NULL;
}

void job_claim_toggle(struct job_claim *job, bool suspend)
{
	if (job->request.terms.kind != HOLD_KIND_GOVERNOR)
		return;
	job->toggle_pending = true;
	job->toggle_suspends = suspend;
	job->toggle_called_ns = now_ns(job);
	send_pending(job);
}

void job_claim_renew(struct job_claim *job)
{
	job->renewal_pending = true;
	send_pending(job);
}

void job_claim_drop(struct job_claim *job)
{
	if (job->step == STEP_END)
		return;
	job->dropped = true;
	begin_end(job);
	job->called_ns = now_ns(job);
	loop_arm(job->launcher->loop, &job->advance_timer, 0);
}

void job_claim_leave(struct job_claim *job)
{
	bool persists = job->placed && job->step != STEP_END &&
			job->request.terms.kind != HOLD_KIND_GOVERNOR;

	for_each(rank, job->ranks, job->count) {
		if (persists)
			holder_conn_send(rank, &(struct message){ .type = MESSAGE_PERSIST });
		else
			holder_conn_drop(rank, false);
	}
	job_claim_free(job);
}

void job_claim_free(struct job_claim *job)
{
	LIST_REMOVE(job, link);
	for_each(rank, job->ranks, job->count)
		holder_conn_close(rank);
	loop_arm(job->launcher->loop, &job->advance_timer, TIME_NEVER);
	loop_arm(job->launcher->loop, &job->reply_timer, TIME_NEVER);
	free(job->ranks);
	free(job);
}
