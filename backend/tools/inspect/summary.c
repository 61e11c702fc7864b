#include "tools/inspect/summary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define MOST_NAMED_PROCESSES 3
/* Past this many groups in one situation, the rest share a clause without details. */
#define MOST_GROUPS_ALIKE 2

/* Some of the inspected processes, which a clause is about. */
struct process_group {
	const struct inspected_process **members;
	size_t count;
	bool is_mixed; /* they differ in their kernel or holder */
};

struct sentence {
	const struct inspection *inspection;
	struct strbuf text;
	bool is_one_job;
};

static struct quantity format_ms(int64_t duration_ms)
{
	/* Nobody wants the tenths of a long time, and rounding up would claim too much. */
	int64_t step_ms = duration_ms >= 10 * MS_PER_S ? MS_PER_S
			  : duration_ms >= MS_PER_S    ? 100
						       : 1;

	return units_duration(MIN(duration_ms / step_ms * step_ms, INT64_MAX / NS_PER_MS) *
			      NS_PER_MS);
}

static const char *choose_verb(const struct process_group *group, const char *one, const char *many)
{
	return group->count == 1 ? one : many;
}

static void name_members(struct strbuf *text, const struct process_group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct process *process = &group->members[i]->process;

		strbuf_append(text, "%s", !i ? "" : i + 1 < group->count ? ", " : " and ");
		if (process->rank.known)
			strbuf_append(text, "rank %" PRId64 " (pid %d)", process->rank.value,
				      process->id.pid);
		else
			strbuf_append(text, "pid %d", process->id.pid);
	}
}

/* Begins a clause with its subject. */
static void begin_clause(struct sentence *sentence, const struct process_group *group)
{
	const struct opt_int *world_size = &group->members[0]->process.world_size;
	size_t total = sentence->inspection->process_count;
	const char *noun = sentence->is_one_job ? "ranks" : "processes";
	const char *scope =
		sentence->is_one_job && world_size->value > (int64_t)total ? " on this node" : "";

	if (sentence->text.length)
		strbuf_append(&sentence->text, "; ");
	if (group->count == 1 ||
	    (group->count <= MOST_NAMED_PROCESSES && 2 * group->count <= total))
		name_members(&sentence->text, group);
	else if (group->count < total)
		strbuf_append(&sentence->text, "%zu of %zu %s%s", group->count, total, noun, scope);
	else if (total == 2)
		strbuf_append(&sentence->text, "both %s%s", noun, scope);
	else
		strbuf_append(&sentence->text, "all %zu %s%s", total, noun, scope);
}

/* Returns what processes in one situation must also have in common to share a clause. */
static const char *find_detail(const struct inspected_process *inspected)
{
	const struct hold *hold = inspected->process.hold;

	if (inspected->situation == SITUATION_HELD)
		return text_equal(hold->kind, "governor") ? "the governor" : hold->by;
	if (inspected->situation != SITUATION_KERNEL &&
	    inspected->situation != SITUATION_LONG_KERNEL)
		return NULL;
	const char *kernel = inspected->blocked_queue->head->kernel;

	/* One kernel has another address in each process. */
	return !kernel || text_after(kernel, "0x") ? "an unnamed kernel" : kernel;
}

static void describe_head(struct strbuf *text, const struct process_group *group, const char *what)
{
	int64_t age_ms = INT64_MAX;

	for (size_t i = 0; i < group->count; i++) {
		const struct inspected_process *member = group->members[i];

		age_ms = MIN(age_ms, member->blocked_queue ? member->blocked_queue->head->age_ms
							   : member->quiet_ms);
	}
	strbuf_append(text, " %s had %s at the head of a queue for at least %s",
		      choose_verb(group, "has", "have"), what, format_ms(age_ms).text);
}

static void describe_hold(struct strbuf *text, const struct process_group *group)
{
	const struct hold *hold = group->members[0]->process.hold;
	const char *holder = find_detail(group->members[0]);

	strbuf_append(text, " %s held", choose_verb(group, "is", "are"));
	if (group->is_mixed || !holder)
		return;
	strbuf_append(text, " by %s", holder);
	if (hold->left_ms.known)
		strbuf_append(text, ", for up to %s more", format_ms(hold->left_ms.value).text);
}

static void describe_progress(struct strbuf *text, const struct process_group *group)
{
	const char *top = NULL;
	double percent = 0;

	strbuf_append(text, " %s making progress", choose_verb(group, "is", "are"));
	for (size_t i = 0; i < group->count; i++) {
		const struct process *process = &group->members[i]->process;

		if (!process->kernel_count || text_after(process->kernels[0].name, "0x") ||
		    (top && !text_equal(top, process->kernels[0].name)))
			return;
		top = process->kernels[0].name;
		percent += process->kernels[0].percent / (double)group->count;
	}
	strbuf_append(text, ", most often with %s at the head of a queue (%.0f%%)", top, percent);
}

static void describe_idleness(struct strbuf *text, const struct process_group *group)
{
	int64_t quiet_ms = INT64_MAX;
	bool has_moved = false;

	for (size_t i = 0; i < group->count; i++) {
		has_moved |= group->members[i]->has_moved;
		quiet_ms = MIN(quiet_ms, group->members[i]->quiet_ms);
	}
	strbuf_append(text, " %s idle", choose_verb(group, "is", "are"));
	if (has_moved)
		strbuf_append(text, ", and last finished work %s ago", format_ms(quiet_ms).text);
}

static void describe_group(struct sentence *sentence, const struct process_group *group)
{
	const struct inspected_process *first = group->members[0];
	const struct inspection *inspection = sentence->inspection;
	const char *is = choose_verb(group, "is", "are");
	struct strbuf *text = &sentence->text;

	begin_clause(sentence, group);
	switch (first->situation) {
	case SITUATION_HELD:
		describe_hold(text, group);
		break;
	case SITUATION_EVICTED:
		strbuf_append(text, " %s off the runlist: evicted, or suspended by a debugger", is);
		break;
	case SITUATION_ENDED:
		strbuf_append(text, " left the GPUs during the watch");
		break;
	case SITUATION_KERNEL:
	case SITUATION_LONG_KERNEL:
		describe_head(text, group, group->is_mixed ? "other kernels" : find_detail(first));
		if (first->situation == SITUATION_LONG_KERNEL)
			strbuf_append(text, ", while other queues make progress");
		break;
	case SITUATION_BARRIER:
		describe_head(text, group, "a barrier");
		if (group->count == 1 && first->blocked_queue->head->waits_for)
			strbuf_append(text, ", waiting for %s",
				      first->blocked_queue->head->waits_for);
		break;
	case SITUATION_WAITING:
		describe_head(text, group, "a copy or other work");
		break;
	case SITUATION_STOPPED:
		strbuf_append(text, " %s idle, and stopped by a signal or a debugger", is);
		break;
	case SITUATION_IDLE:
		describe_idleness(text, group);
		break;
	case SITUATION_PROGRESSING:
		describe_progress(text, group);
		break;
	case SITUATION_UNKNOWN:
		strbuf_append(text, " %s queues that cannot be read",
			      choose_verb(group, "has", "have"));
		if (inspection->problem_count && inspection->problems[0].reason)
			strbuf_append(text, " (%s)", inspection->problems[0].reason);
		break;
	}
}

/* Moves the largest group of @rest whose details agree into @group, keeping the order of both. */
static void split_off_largest_group(struct process_group *rest, struct process_group *group)
{
	const char *detail = NULL;
	size_t largest = 0, kept = 0;

	for (size_t i = 0; i < rest->count && rest->count - i > largest; i++) {
		const char *candidate = find_detail(rest->members[i]);
		size_t count = 0;

		for (size_t other = i; other < rest->count; other++)
			count += text_equal(candidate, find_detail(rest->members[other]));
		detail = count > largest ? candidate : detail;
		largest = MAX(largest, count);
	}
	group->count = 0;
	for (size_t i = 0; i < rest->count; i++)
		if (text_equal(detail, find_detail(rest->members[i])))
			group->members[group->count++] = rest->members[i];
		else
			rest->members[kept++] = rest->members[i];
	rest->count = kept;
}

static void describe_situations(struct sentence *sentence, struct process_group *rest,
				struct process_group *group)
{
	const struct inspection *inspection = sentence->inspection;

	for (enum situation situation = 0; situation <= SITUATION_UNKNOWN; situation++) {
		rest->count = 0;
		for_each(inspected, inspection->processes, inspection->process_count)
			if (inspected->situation == situation)
				rest->members[rest->count++] = inspected;
		for (int taken = 0; rest->count && taken < MOST_GROUPS_ALIKE; taken++) {
			split_off_largest_group(rest, group);
			describe_group(sentence, group);
		}
		rest->is_mixed = rest->count > 1;
		if (rest->count)
			describe_group(sentence, rest);
	}
}

static void describe_failed_qps(struct sentence *sentence, struct process_group *group)
{
	const struct inspection *inspection = sentence->inspection;
	const struct qp *first = NULL;
	size_t failed = 0;

	group->count = 0;
	for_each(inspected, inspection->processes, inspection->process_count) {
		size_t before = failed;

		for_each(qp, inspected->qps, inspected->qp_count)
			if ((qp->state == QP_ERR || qp->state == QP_SQE) && !failed++)
				first = qp;
		if (failed > before)
			group->members[group->count++] = inspected;
	}
	if (!first)
		return;
	begin_clause(sentence, group);
	strbuf_append(&sentence->text, " %s %zu QP%s in error (%s%s LQPN %" PRId64 ")",
		      choose_verb(group, "has", "have"), failed, text_plural(failed),
		      failed > 1 ? "such as " : "", first->device ?: "?", first->lqpn);
}

static bool uses_port(const struct inspection *inspection, const struct rdma_port *port)
{
	for_each(inspected, inspection->processes, inspection->process_count)
		for_each(qp, inspected->qps, inspected->qp_count)
			if (text_equal(qp->device, port->device) && qp->port.value == port->port)
				return true;
	return false;
}

static void describe_ports(struct sentence *sentence)
{
	const struct rdma *rdma = &sentence->inspection->snapshot->rdma;

	for_each(port, rdma->ports, rdma->port_count)
		if (port->state && !text_equal(port->state, "ACTIVE") &&
		    uses_port(sentence->inspection, port))
			strbuf_append_item(&sentence->text, "; ",
					   "port %s/%d, on which the job has QPs, is %s",
					   port->device, port->port, port->state);
}

/* These two make a job slow without showing at the moment when the watch ends. */
static void describe_evictions(struct sentence *sentence, struct process_group *group)
{
	const struct inspection *inspection = sentence->inspection;
	int64_t longest_ms = 0;

	group->count = 0;
	for_each(inspected, inspection->processes, inspection->process_count)
		if (inspected->newly_evicted_ms.value > 0) {
			group->members[group->count++] = inspected;
			longest_ms = MAX(longest_ms, inspected->newly_evicted_ms.value);
		}
	if (!group->count)
		return;
	begin_clause(sentence, group);
	strbuf_append(&sentence->text, " lost %s%s to evictions", group->count > 1 ? "up to " : "",
		      format_ms(longest_ms).text);
}

static void describe_governor(struct sentence *sentence)
{
	const struct inspection *inspection = sentence->inspection;
	const struct governor_status *governor = inspection->snapshot->governor;

	if (!governor || governor->dry_run)
		return;
	for_each(job, governor->jobs, governor->job_count)
		for_each(inspected, inspection->processes, inspection->process_count)
			if (job->pid == inspected->process.id.pid && job->governed &&
			    job->kept_percent.known && job->kept_percent.value < 99.5) {
				strbuf_append(
					&sentence->text,
					"; the governor lets the job%s run %.0f%% of the time",
					sentence->is_one_job
						? ""
						: strbuf_format(" of pid %d", job->pid).text,
					job->kept_percent.value);
				break;
			}
}

struct strbuf summary_write(const struct inspection *inspection)
{
	size_t count = inspection->process_count, size = sizeof(struct inspected_process *);
	struct process_group group = { .members = memory_alloc(count, size) };
	struct process_group rest = { .members = memory_alloc(count, size) };
	struct sentence sentence = { inspection, .is_one_job = true };

	for_each(inspected, inspection->processes, count)
		sentence.is_one_job &=
			process_in_same_job(&inspected->process, &inspection->processes->process);
	describe_failed_qps(&sentence, &group);
	describe_ports(&sentence);
	describe_situations(&sentence, &rest, &group);
	describe_evictions(&sentence, &group);
	describe_governor(&sentence);
	strbuf_append(&sentence.text, ".");
	free(group.members);
	free(rest.members);
	return sentence.text;
}
