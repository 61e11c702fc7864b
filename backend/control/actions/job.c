#include "control/actions/job.h"

#include "node/process/job_label.h"
#include "node/process/launchers.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

/* The default limit of a hold on a job that nothing else waits for. */
#define LONE_LIMIT_NS (300 * NS_PER_S)
/* With ranks or peers, it is half the shortest default timeout of the common collective libraries.
 */
#define COUPLED_LIMIT_NS (30 * NS_PER_S)

struct job_title job_title(const struct process *process, size_t ranks)
{
	char script[LAUNCHERS_WORD_SIZE];
	struct job_title title;

	text_format(title.text, sizeof(title.text), "%d", process->id.pid);
	if (process->name)
		text_append(title.text, sizeof(title.text), " %.20s", process->name);
	if (launchers_python_script(process->command, script) && !text_equal(script, process->name))
		text_append(title.text, sizeof(title.text), " %s", script);
	if (ranks > 1)
		text_append(title.text, sizeof(title.text), " and %zu more rank%s", ranks - 1,
			    text_plural(ranks - 1));
	return title;
}

static bool is_connected(const struct qp *qp)
{
	return qp->state >= QP_RTR && qp->state <= QP_SQD && !text_equal(qp->type, "UD");
}

bool job_has_connected_qps(const struct snapshot *snapshot, const struct process *job)
{
	for_each(process, snapshot->processes, snapshot->process_count) {
		size_t count = 0;
		const struct qp *qps =
			process_in_same_job(job, process)
				? rdma_qps_of(&snapshot->rdma, process->id.pid, &count)
				: NULL;

		for_each(qp, qps, count)
			if (is_connected(qp))
				return true;
	}
	return false;
}

bool job_may_include(const struct process *job, const struct process *other)
{
	/* Init is the parent of every daemon and orphan, so that says nothing. */
	bool has_same_parent = job->ancestor_count && other->ancestor_count &&
			       job->ancestors->id.pid > 1 &&
			       process_id_equal(job->ancestors->id, other->ancestors->id);

	/* One daemon may have started both, so different labels outweigh a common parent. */
	return other->queue_count && other->role != ROLE_ONLINE &&
	       !process_in_same_job(job, other) &&
	       (job->job && other->job ? text_equal(job->job, other->job) : has_same_parent);
}

struct strbuf job_describe_left_running(const struct process *job, const struct process *first,
					size_t count)
{
	bool has_same_label = job->job && text_equal(job->job, first->job);
	struct job_labels labels;
	bool can_group =
		has_same_label && job_labels_parse(job->cgroup ?: "", &labels) < JOB_LABEL_UNIT;

	return strbuf_format("%s%s %s left running, with the same %s%.40s as %d; if they are one "
			     "job, hold them too%s",
			     job_title(first, 1).text,
			     count > 1 ? strbuf_format(" and %zu more", count - 1).text : "",
			     count > 1 ? "are" : "is", has_same_label ? "label " : "parent",
			     has_same_label ? job->job : "", job->id.pid,
			     can_group ? ", or give --group label" : "");
}

bool job_has_several_ranks(const struct snapshot *snapshot, const struct process *job)
{
	size_t ranks = 0;

	for_each(process, snapshot->processes, snapshot->process_count) {
		if (!process_in_same_job(job, process))
			continue;
		/* Its other ranks may all be on other nodes. */
		if (process->world_size.value > 1)
			return true;
		ranks += process->queue_count > 0;
	}
	return ranks > 1;
}

bool job_hold_limit(const struct snapshot *snapshot, const struct process *job,
		    const struct settings *settings, int64_t *limit_ns, struct error *error)
{
	int64_t max_ns = settings->max_hold_ns;
	const char *scope = "";

	if (!max_ns && job_has_several_ranks(snapshot, job))
		scope = " for a job with several ranks, whose collectives can time out";
	else if (!max_ns && job_has_connected_qps(snapshot, job))
		scope = " for a job with connected QPs, whose peers can time out";
	else if (!max_ns && snapshot->rdma.qps_incomplete)
		scope = " while the job's QPs are unknown, since it may have peers that time out";
	if (!max_ns)
		max_ns = scope[0] ? COUPLED_LIMIT_NS : LONE_LIMIT_NS;
	*limit_ns = settings->for_ns ? settings->for_ns : max_ns;
	if (*limit_ns <= max_ns)
		return true;
	return error_set(error, STATUS_REFUSED,
			 "--for is longer than the limit of %s%s; shorten it, or raise the limit "
			 "with --max-hold DURATION or --max-hold none",
			 units_duration(max_ns).text, scope);
}
