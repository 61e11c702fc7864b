#include "hold/client/job_claim.h"

#include <stdlib.h>

#include "hold/client/holder_conn.h"
#include "hold/protocol/claims.h"
#include "hold/protocol/error_text.h"
#include "qos/memory.h"

/* Longer than a holder's lease, so that a stuck one is dead by then, and shorter than its wait. */
#define ANSWER_NS (30 * NS_PER_S)

enum job_claim_step {
	STEP_SEIZE,
	STEP_ATTACH,
	STEP_STAND,
	STEP_UNTIE,
	STEP_PLACED,
	STEP_CHANGE,
	STEP_END,
	STEP_LINGER, /* reported; the connections keep the holders attached */
};

struct job_claim {
	struct job_claim **list, *next;
	struct holder_launcher *launcher;
	uint64_t id;
	struct holders_request request;
	struct holder_conn *ranks;
	size_t count;

	enum job_claim_step step;
	bool placed, dropped, may_linger;
	bool suspending; /* what the holders were last asked */
	bool toggle_waits, toggle_suspends, renewal_waits;
	int64_t called_ns, toggle_called_ns;
	struct holders_event event; /* the last, or the next */
	struct hold_outcome outcome;
	struct loop_timer soon, patience;
};

static int64_t now_ns(const struct job_claim *job)
{
	return loop_now_ns(job->launcher->loop);
}

static void enter(struct job_claim *job, enum job_claim_step step)
{
	bool asks = step != STEP_PLACED && step != STEP_LINGER;

	job->step = step;
	loop_arm(job->launcher->loop, &job->patience, asks ? now_ns(job) + ANSWER_NS : TIME_NEVER);
}

static void ask_all(struct job_claim *job, enum job_claim_step step, enum message_type type)
{
	for (size_t i = 0; i < job->count; i++) {
		struct message request = { .type = type };

		if (type == MESSAGE_ATTACH && job->count > 1)
			request.process = job->ranks[(i + 1) % job->count].claim.process;
		holder_conn_send(&job->ranks[i], &request);
	}
	enter(job, step);
}

static void ask_to_toggle(struct job_claim *job, enum job_claim_step step, bool suspend)
{
	job->suspending = suspend;
	ask_all(job, step, suspend ? MESSAGE_SUSPEND : MESSAGE_RUN);
}

static void ask_next(struct job_claim *job)
{
	if (job->step != STEP_PLACED)
		return;
	if (job->toggle_waits) {
		job->toggle_waits = false;
		job->called_ns = job->toggle_called_ns;
		ask_to_toggle(job, STEP_CHANGE, job->toggle_suspends);
	} else if (job->renewal_waits) {
		job->renewal_waits = false;
		ask_all(job, STEP_CHANGE, MESSAGE_RENEW);
	}
}

/* Sums up the ranks' answers, and stops the clock. */
static void gather(struct job_claim *job)
{
	struct holders_event *event = &job->event;

	*event = (struct holders_event){
		.claim = job->id,
		.suspended = true,
		.took_ns = job->called_ns ? now_ns(job) - job->called_ns : 0,
		.deadline_ns = HOLD_NO_LIMIT,
	};
	for_each(rank, job->ranks, job->count) {
		event->suspended &= rank->answer.suspended;
		event->in_min_run |= rank->answer.in_min_run;
		event->queues += rank->answer.queues;
		event->driver_ns = MAX(event->driver_ns, rank->answer.driver_ns);
		if (rank->answer.type != MESSAGE_ENDED)
			event->deadline_ns = MIN(event->deadline_ns, rank->answer.deadline_ns);
	}
	job->called_ns = 0;
}

/* The listener may free the job, so this is the last thing that a handler does. */
static void report_standing(struct job_claim *job)
{
	struct holders_event event = job->event;

	event.type = job->placed ? HOLDERS_CHANGED : HOLDERS_PLACED;
	job->placed = true;
	enter(job, STEP_PLACED);
	ask_next(job);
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
	gather(job);
	event = job->event;
	event.type = job->placed ? HOLDERS_ENDED : touched ? HOLDERS_FAILED : HOLDERS_REFUSED;
	event.suspended = event.in_min_run = false;
	event.cause = job->outcome.cause;
	event.pid = pid || !job->count ? pid : job->ranks[0].claim.process.pid;
	event.message = hold_error_text(job->outcome, event.pid, message);
	if (job->may_linger && (event.cause == HOLD_DROPPED || event.cause == HOLD_DEADLINE)) {
		enter(job, STEP_LINGER);
		loop_arm(job->launcher->loop, &job->soon, 0);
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
	enter(job, STEP_END);
}

/* When one rank's hold ends the others follow, and may say so first. Keeps the real cause. */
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

static void advance_linger(struct job_claim *job)
{
	for_each(rank, job->ranks, job->count)
		if (holder_conn_is_connected(rank))
			return;
	job_claim_free(job);
}

static void take_notice(struct job_claim *job)
{
	struct holders_event last = job->event;

	gather(job);
	if (job->event.suspended != last.suspended || job->event.in_min_run != last.in_min_run)
		report_standing(job);
}

static void take_next_step(struct job_claim *job)
{
	switch (job->step) {
	case STEP_SEIZE:
		ask_all(job, STEP_ATTACH, MESSAGE_ATTACH);
		break;
	case STEP_ATTACH:
		ask_to_toggle(job, STEP_STAND, !job->request.running);
		break;
	case STEP_UNTIE:
		report_standing(job);
		break;
	case STEP_PLACED:
		take_notice(job);
		break;
	default:
		gather(job);
		if (job->step == STEP_STAND && job->request.untied)
			ask_all(job, STEP_UNTIE, MESSAGE_PERSIST);
		else
			report_standing(job);
	}
}

static void advance(void *context)
{
	struct job_claim *job = context;
	bool ended = job->outcome.cause, waiting = false;

	for_each(rank, job->ranks, job->count) {
		ended |= rank->outcome.cause != HOLD_OK;
		waiting |= rank->waiting;
	}
	if (ended && job->step < STEP_END)
		begin_end(job);
	if (job->step == STEP_LINGER)
		advance_linger(job);
	else if (job->step == STEP_END)
		advance_end(job);
	else if (!waiting)
		take_next_step(job);
}

/* A holder that wakes later finds the drop, so even an untied claim ends. */
static void on_timeout(void *context)
{
	struct job_claim *job = context;

	for_each(rank, job->ranks, job->count) {
		if (job->step == STEP_END ? holder_conn_is_settled(rank, job->may_linger)
					  : !rank->waiting)
			continue;
		if (holder_conn_is_connected(rank))
			holder_conn_drop(rank, false);
		holder_conn_close(rank);
	}
	advance(job);
}

static struct hold_outcome check(const struct holders_request *request)
{
	bool governor = request->terms.kind == HOLD_KIND_GOVERNOR;

	if (request->count > HOLDERS_MAX_PROCESSES)
		return hold_outcome(HOLD_TOO_MANY_PROCESSES, HOLDERS_MAX_PROCESSES);
	if (!request->count || !claims_terms_are_valid(&request->terms) ||
	    (governor ? request->untied : request->running))
		return hold_outcome(HOLD_BAD_REQUEST, 0);
	return holder_process_check_caller();
}

void job_claim_start(struct job_claim **list, struct holder_launcher *launcher, uint64_t id,
		     const struct holders_request *request)
{
	struct job_claim *job = memory_alloc(1, sizeof(*job));
	struct message claim = { .type = MESSAGE_CLAIM, .claim = id, .terms = request->terms };

	*job = (struct job_claim){
		.list = list,
		.next = *list,
		.launcher = launcher,
		.id = id,
		.request = *request,
		.called_ns = loop_now_ns(launcher->loop),
		.event.pid = request->count ? request->processes[0].pid : 0,
		.outcome = check(request),
		.soon = { .handle = advance, .context = job },
		.patience = { .handle = on_timeout, .context = job },
	};
	*list = job;
	job->request.processes = NULL;
	if (!job->outcome.cause)
		job->ranks = memory_alloc(request->count, sizeof(*job->ranks));
	while (job->ranks && job->count < request->count) {
		struct holder_conn *rank = &job->ranks[job->count];

		claim.process = request->processes[job->count++];
		holder_conn_open(rank, launcher, &claim, advance, job);
		if (rank->outcome.cause)
			break;
	}
	enter(job, STEP_SEIZE);
	loop_arm(launcher->loop, &job->soon, 0);
}

struct job_claim *job_claim_find(struct job_claim *list, uint64_t id)
{
	while (list && (list->id != id || list->step == STEP_LINGER))
		list = list->next;
	return list;
}

void job_claim_toggle(struct job_claim *job, bool suspend)
{
	if (job->request.terms.kind != HOLD_KIND_GOVERNOR)
		return;
	job->toggle_waits = true;
	job->toggle_suspends = suspend;
	job->toggle_called_ns = now_ns(job);
	ask_next(job);
}

void job_claim_renew(struct job_claim *job)
{
	job->renewal_waits = true;
	ask_next(job);
}

void job_claim_drop(struct job_claim *job)
{
	if (job->step == STEP_END)
		return;
	job->dropped = true;
	begin_end(job);
	job->called_ns = now_ns(job);
	loop_arm(job->launcher->loop, &job->soon, 0);
}

void job_claim_leave(struct job_claim *job)
{
	bool stays = job->placed && job->step != STEP_END &&
		     job->request.terms.kind != HOLD_KIND_GOVERNOR;

	for_each(rank, job->ranks, job->count) {
		if (stays)
			holder_conn_send(rank, &(struct message){ .type = MESSAGE_PERSIST });
		else
			holder_conn_drop(rank, false);
	}
	job_claim_free(job);
}

void job_claim_free(struct job_claim *job)
{
	struct job_claim **link = job->list;

	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	for_each(rank, job->ranks, job->count)
		holder_conn_close(rank);
	loop_arm(job->launcher->loop, &job->soon, TIME_NEVER);
	loop_arm(job->launcher->loop, &job->patience, TIME_NEVER);
	free(job->ranks);
	free(job);
}
