/*
 * The tables (see page_writer.h) of the Prometheus metrics for each job. Processes are summed by
 * job name and role, because a series for each pid would pile up in Prometheus.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include <stdlib.h>
#include <string.h>

#include "export/metrics/metrics.h"

#define STATES (PROCESS_OFF_RUNLIST + 1)

struct job_metrics_member {
	const char *name;
	const struct process *process;
};

struct job_metrics {
	int processes[STATES];
	int64_t queues;
	struct opt_int vram_bytes, backlog_packets, qps_in_error;
	struct opt_real packets_per_s;
	/* These two are of the process with the highest demand. */
	struct opt_real demand_percent, share_percent;
	bool is_held;
	struct opt_int held_ms;
};

static const char *name_of(const struct process *process)
{
	if (process->job)
		return process->job;
	return process->name ? process->name : "";
}

static int compare_jobs(const void *left, const void *right)
{
	const struct job_metrics_member *one = left, *other = right;
	int by_name = strncmp(one->name, other->name, PAGE_MAX_LABEL_BYTES);

	return by_name ? by_name : COMPARE(one->process->role, other->process->role);
}

/* A sum with an unknown part is unknown. */
static void add_int(struct opt_int *sum, struct opt_int part)
{
	sum->known &= part.known && !__builtin_add_overflow(sum->value, part.value, &sum->value);
}

static void add_process(struct job_metrics *sum, const struct process *process,
			const struct rdma *rdma)
{
	size_t qp_count;
	const struct qp *qps = rdma_qps_of(rdma, process->id.pid, &qp_count);
	const struct hold *hold = process->hold;

	sum->processes[process->state]++;
	sum->queues += (int64_t)process->queue_count;
	add_int(&sum->vram_bytes, process->vram_bytes);
	add_int(&sum->backlog_packets, process->backlog_packets);
	sum->packets_per_s.known &= process->packets_per_s.known;
	sum->packets_per_s.value += process->packets_per_s.value;
	if (process->demand_percent.value > sum->demand_percent.value) {
		sum->demand_percent.value = process->demand_percent.value;
		sum->share_percent = process->share_percent;
	}
	sum->demand_percent.known &= process->demand_percent.known;
	sum->share_percent.known &= sum->demand_percent.known;
	for_each(qp, qps, qp_count)
		sum->qps_in_error.value += qp->state == QP_ERR;
	sum->is_held |= hold != NULL;
	if (hold && hold->held_ms.known)
		sum->held_ms = known_int(MAX(sum->held_ms.value, hold->held_ms.value));
}

static void write_job(struct page_writer *page, const struct job_metrics_member *members,
		      size_t count, const struct rdma *rdma)
{
	/* Prometheus keeps the label "job" for itself. */
	struct strbuf labels = page_writer_label(NULL, "workload", members->name);
	struct job_metrics sum = {
		.vram_bytes.known = true,
		.backlog_packets.known = true,
		.packets_per_s.known = true,
		.demand_percent.known = true,
		.share_percent.known = true,
		.qps_in_error.known = rdma->tally_count && !rdma->qps_incomplete,
	};

	for_each(member, members, count)
		add_process(&sum, member->process, rdma);
	labels = page_writer_label(&labels, "role", enum_word(&role_names, members->process->role));
	page_writer_add_item(page, &sum, &labels);
}

static void walk_jobs(struct page_writer *page, const struct snapshot *snapshot)
{
	struct job_metrics_member *members = NULL;
	size_t count = 0;

	for_each(process, snapshot->processes, snapshot->process_count)
		*ARRAY_PUSH(members, count) =
			(struct job_metrics_member){ name_of(process), process };
	array_sort(members, count, sizeof(*members), compare_jobs);
	for (size_t first = 0, end = 1; first < count; end++) {
		if (end < count && compare_jobs(&members[first], &members[end]) == 0)
			continue;
		write_job(page, &members[first], end - first, &snapshot->rdma);
		first = end;
	}
	free(members);
}

static void write_processes(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct job_metrics *sum = item;

	for (unsigned state = 0; state < STATES; state++) {
		struct strbuf all =
			page_writer_label(labels, "state", enum_word(&process_state_names, state));

		page_writer_add_series(page, "", &all, known_real(sum->processes[state]));
	}
}

static const struct exported_family job_families[] = {
	{ "job_processes", "A job's GPU processes in each state.", .write = write_processes },
	{ "job_queues", "Its compute and SDMA queues.", MEMBER(struct job_metrics, queues) },
	{ "job_vram_bytes", "Its VRAM, which a hold does not free.",
	  MEMBER(struct job_metrics, vram_bytes) },
	{ "job_packets_per_second", "Packets that its compute queues take up.",
	  MEMBER(struct job_metrics, packets_per_s) },
	{ "job_backlog_packets", "Packets that wait in its compute queues.",
	  MEMBER(struct job_metrics, backlog_packets) },
	{ "job_demand_ratio",
	  "The part of the last 10 s in which its busiest process had a kernel at the head of a "
	  "queue.",
	  MEMBER_OVER(struct job_metrics, demand_percent, 100) },
	{ "job_share_estimate_ratio",
	  "An estimate of that process's part of its GPU's time; absent if jobs overlap too much.",
	  MEMBER_OVER(struct job_metrics, share_percent, 100) },
	{ "job_qps_in_error", "Its queue pairs in the state ERR.",
	  MEMBER(struct job_metrics, qps_in_error) },
	{ "job_held", "1 while any of its processes is held, by anyone.",
	  MEMBER(struct job_metrics, is_held) },
	{ "job_hold_age_seconds", "How long its present hold has lasted.",
	  MEMBER_OVER(struct job_metrics, held_ms, 1e3) },
};
const struct metric_group job_metric_group = METRIC_GROUP(walk_jobs, job_families);
