/*
 * `gputop-qos inspect TARGET` says what each rank of a job is running or waiting for. The backend
 * watches the job; this file prints the result as text or as JSON. commands/commands.h declares
 * the command, and the table in commands/commands.c lists it.
 */
#include "qos/inspect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/signals.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"

/* The JSON has all of them. */
#define MOST_KERNELS_SHOWN 5

static struct quantity format_ms(int64_t duration_ms)
{
	return units_duration(MIN(duration_ms, INT64_MAX / NS_PER_MS) * NS_PER_MS);
}

static void print_item(const char *label, const char *text)
{
	printf("  %-9s %s\n", label, text);
}

static void print_heading(const struct inspected_process *inspected)
{
	const struct process *process = &inspected->process;
	struct strbuf line = { 0 };

	if (process->rank.known)
		strbuf_append(&line, "rank %" PRId64, process->rank.value);
	strbuf_append_item(&line, "  ", "pid %d  %s  %s", process->id.pid, process->name ?: "?",
			   process->user ?: "?");
	if (process->job)
		strbuf_append(&line, "  %s", process->job);
	if (inspected->situation == SITUATION_ENDED)
		strbuf_append(&line, "  has left the GPUs");
	else if (process->demand_percent.known)
		strbuf_append(&line, "  demand %.0f%%", process->demand_percent.value);
	printf("\n%s\n", line.text);
}

static struct strbuf describe_head(const struct queue_head *head)
{
	const int64_t *grid = head->grid.value;
	struct strbuf text = { 0 };

	if (head->type == PACKET_DISPATCH)
		strbuf_append(&text, "%s", head->kernel ?: "a kernel");
	else
		strbuf_append(&text, head->type == PACKET_BARRIER ? "a barrier" : "another packet");
	if (head->grid.known)
		strbuf_append(&text, ", grid %" PRId64 "x%" PRId64 "x%" PRId64, grid[0], grid[1],
			      grid[2]);
	if (head->waits_for)
		strbuf_append(&text, " that waits for %s", head->waits_for);
	return text;
}

static void print_queue(const struct snapshot *snapshot, const struct queue *queue)
{
	const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);
	struct strbuf label = strbuf_format("queue"), line = { 0 };

	if (queue->id.known)
		strbuf_append(&label, " %" PRId64, queue->id.value);
	if (gpu)
		strbuf_append(&line, "GPU %d: ", gpu->index);
	if (!queue->head) {
		strbuf_append(&line, "%s",
			      queue->waiting_packets.known ? "idle" : "its packets were not read");
		print_item(label.text, line.text);
		return;
	}
	strbuf_append(&line,
		      "%" PRId64 " waiting; at the head for %s:", queue->waiting_packets.value,
		      format_ms(queue->head->age_ms).text);
	print_item(label.text, line.text);
	print_item("", describe_head(queue->head).text);
}

/* A process has many queues that it seldom uses, so the idle ones share a line. */
static void print_queues(const struct snapshot *snapshot, const struct inspected_process *inspected)
{
	const struct process *process = &inspected->process;
	size_t idle = 0;

	for_each(queue, process->queues, process->queue_count)
		if (queue->waiting_packets.known && !queue->head)
			idle++;
		else
			print_queue(snapshot, queue);
	if (idle)
		print_item("idle", strbuf_format("%zu queue%s", idle, text_plural(idle)).text);
	if (inspected->has_waiting_copy)
		print_item("copies", "an SDMA queue has work waiting");
}

static void print_kernels(const struct process *process)
{
	size_t shown = MIN(process->kernel_count, MOST_KERNELS_SHOWN);
	double rest_percent = 0;

	for (size_t i = 0; i < process->kernel_count; i++) {
		const struct kernel_time *kernel = &process->kernels[i];

		if (i < shown)
			print_item(
				i ? "" : "kernels",
				strbuf_format("%3.0f%%  %s", kernel->percent, kernel->name).text);
		else
			rest_percent += kernel->percent;
	}
	if (shown < process->kernel_count)
		print_item("", strbuf_format("%3.0f%%  %zu more", rest_percent,
					     process->kernel_count - shown)
				       .text);
}

static void print_qps(const struct inspected_process *inspected)
{
	size_t counts[QP_STATES] = { 0 }, known = 0, moved = 0;
	struct strbuf line = { 0 };

	for_each(qp, inspected->qps, inspected->qp_count) {
		counts[qp->state]++;
		known += qp->moved.known;
		moved += qp->moved.known && qp->moved.value;
	}
	for (unsigned state = QP_STATES; state--;)
		if (counts[state])
			strbuf_append_item(&line, ", ", "%zu %s", counts[state],
					   enum_word(&qp_state_names, state) ?: "unknown");
	if (known)
		strbuf_append(&line, "; %zu moved", moved);
	if (inspected->qp_count)
		print_item("QPs", line.text);
}

static void print_interruptions(const struct inspected_process *inspected)
{
	const struct process *process = &inspected->process;
	const struct hold *hold = process->hold;

	if (hold) {
		struct strbuf line = strbuf_format("by %s", hold->by ?: "another user");

		if (hold->kind)
			strbuf_append(&line, " (%s)", hold->kind);
		if (hold->held_ms.known)
			strbuf_append(&line, " for %s", format_ms(hold->held_ms.value).text);
		if (hold->left_ms.known)
			strbuf_append(&line, "; %s left", format_ms(hold->left_ms.value).text);
		print_item("held", line.text);
	}
	if (inspected->situation == SITUATION_EVICTED)
		print_item("runlist", "its queues are off it");
	if (process->evicted_ms.value > 0)
		print_item("evicted", strbuf_format("for %s since it started",
						    format_ms(process->evicted_ms.value).text)
					      .text);
}

static void print_text(const struct inspection *inspection)
{
	if (inspection->simulated)
		puts("SIMULATED: this is the demo's node");
	printf("%s: %zu process%s, watched for %s\n", inspection->host ?: "this node",
	       inspection->process_count, inspection->process_count == 1 ? "" : "es",
	       format_ms(inspection->watched_ms).text);
	for_each(inspected, inspection->processes, inspection->process_count) {
		print_heading(inspected);
		print_interruptions(inspected);
		print_queues(inspection->snapshot, inspected);
		print_kernels(&inspected->process);
		print_qps(inspected);
	}
	if (inspection->event_count || inspection->problem_count)
		putchar('\n');
	for_each(event, inspection->events, inspection->event_count)
		printf("event: %s\n", event->text);
	for_each(problem, inspection->problems, inspection->problem_count)
		printf("%s: %s\n", problem->name, problem->reason ?: "its data is out of date");
	printf("\n%s\n", inspection->summary);
}

static int run_inspect(const struct invocation *invocation, struct error *error)
{
	static volatile sig_atomic_t stop;
	int status = STATUS_FAILED;

	if (!invocation->operand_count) {
		error_set(error, STATUS_USAGE,
			  "inspect needs a TARGET; give a pid, or a match such as job:slurm:8812");
		return STATUS_USAGE;
	}
	signals_catch_stop_once(&stop, true);
	struct inspection *inspection =
		inspect_run(invocation->settings, invocation->operands[0], &stop, error);

	if (!inspection)
		return (int)error->status;
	if (invocation->settings->json) {
		char *json = inspection_to_json(inspection);

		puts(json);
		free(json);
	} else {
		print_text(inspection);
	}
	for_each(inspected, inspection->processes, inspection->process_count)
		if (inspected->situation != SITUATION_UNKNOWN)
			status = STATUS_DONE;
	inspection_free(inspection);
	return status;
}

const struct command inspect_command = {
	.name = "inspect",
	.usage = "TARGET [--json] [--for DURATION]",
	.summary = "Say what each rank of a job is running or waiting for.",
	.examples = {
		{ "inspect job:slurm:8812", "find out what a stuck job is waiting for" },
		{ "inspect 4211 --for 30s", "see which kernels take a job's time" },
		{ "inspect --demo 47000", "try it on the demo's stuck job" },
	},
	.options = "mqds demo",
	.max_operands = 1,
	.survives_bad_config = true,
	.run = run_inspect,
};
