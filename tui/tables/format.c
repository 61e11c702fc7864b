#include "tables/format.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "widgets/canvas.h"
#include "widgets/column.h"

/* A message that names a process quotes at most this much of its command line. */
#define NAMED_COMMAND_CELLS 40
/* Latencies are capped at this, so that a damaged value cannot overflow in nanoseconds. */
#define LONGEST_MS 1e12

const char *format_or_unknown(const char *text)
{
	return text ? text : COLUMN_UNKNOWN;
}

const char *format_command(const struct process *process)
{
	return process->command && process->command[0] ? process->command
						       : format_or_unknown(process->name);
}

struct quantity format_clock(int64_t time_ms)
{
	struct quantity clock = { COLUMN_UNKNOWN };
	struct tm local;

	if (localtime_r(&(time_t){ time_ms / MS_PER_S }, &local))
		strftime(clock.text, sizeof(clock.text), "%H:%M:%S", &local);
	return clock;
}

struct quantity format_date(int64_t time_ms)
{
	struct quantity date = { COLUMN_UNKNOWN };
	struct tm local;

	if (localtime_r(&(time_t){ time_ms / MS_PER_S }, &local))
		strftime(date.text, sizeof(date.text), "%Y-%m-%d", &local);
	return date;
}

/* The time is rounded up, so that 0:00 appears only when it has run out. */
struct quantity format_countdown(int64_t left_ms)
{
	return units_stopwatch(MIN(left_ms, INT64_MAX - MS_PER_S) + MS_PER_S - 1);
}

struct quantity format_age(int64_t age_ms)
{
	static const int64_t in_next[] = { 60, 60, 24 };
	int64_t count = age_ms / MS_PER_S;
	struct quantity age;
	size_t unit = 0;

	while (unit < ARRAY_SIZE(in_next) && count > 99)
		count /= in_next[unit++];
	text_format(age.text, sizeof(age.text), "%" PRId64 "%c", count, "smhd"[unit]);
	return age;
}

struct quantity format_gpu_range(const struct gpu_row *row)
{
	struct quantity range;

	text_format(range.text, sizeof(range.text), "%d", row->gpu.index);
	if (row->partitions)
		text_append(range.text, sizeof(range.text), "-%d", row->last_index);
	return range;
}

struct quantity format_latency(struct opt_real ms)
{
	if (!ms.known)
		return (struct quantity){ COLUMN_UNKNOWN };
	return units_duration((int64_t)(fmin(fmax(ms.value, 0), LONGEST_MS) * NS_PER_MS));
}

struct strbuf format_node(const struct snapshot *snapshot)
{
	static const char *const schedulers[] = {
		[SCHEDULER_UNKNOWN] = "",
		[SCHEDULER_CPSCH] = "  CPSCH",
		[SCHEDULER_MES] = "  MES",
		[SCHEDULER_NONE] = "  no scheduler",
	};
	struct strbuf line = { 0 };
	size_t cards = 0;

	if (!snapshot->gpu_count)
		return line;
	const char *name = snapshot->gpus[0].name;
	enum scheduler scheduler = snapshot->gpus[0].scheduler;

	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		cards += gpu == snapshot->gpus || gpu->card != gpu[-1].card;
		name = text_equal(name, gpu->name) ? name : NULL;
		scheduler = scheduler == gpu->scheduler ? scheduler : SCHEDULER_UNKNOWN;
	}
	line = strbuf_format("%zu x %s", cards, name ? name : "GPU");
	if (cards < snapshot->gpu_count)
		strbuf_append(&line, " as %zu", snapshot->gpu_count);
	strbuf_append(&line, "%s", schedulers[scheduler]);
	return line;
}

struct strbuf format_process(const struct process *process)
{
	char start[256];
	const char *rest =
		canvas_wrap(format_command(process), NAMED_COMMAND_CELLS, start, sizeof(start));

	return strbuf_format("%d %s%s", process->id.pid, start, *rest ? "..." : "");
}

struct strbuf format_queue(const struct process *process, const struct queue *queue)
{
	struct strbuf line = strbuf_format("A queue");

	if (queue->id.known)
		line = strbuf_format("Queue %" PRId64, queue->id.value);
	strbuf_append(&line, " of %s", format_process(process).text);
	return line;
}

const char *format_source_reason(const struct snapshot *snapshot, const char *source_name)
{
	const struct source_status *source = snapshot_source(snapshot, source_name);

	return source && source->reason ? source->reason : "not read yet";
}

const char *format_empty_list(const struct snapshot *snapshot, const char *none)
{
	const struct source_status *kfd = snapshot_source(snapshot, "kfd");

	return kfd && kfd->state == SOURCE_UNAVAILABLE
		       ? "The GPU processes cannot be listed; i says why."
		       : none;
}

struct strbuf format_percentiles(const struct latency_stats *stats)
{
	if (stats->mean_ms.known && !stats->p50_ms.known && !stats->p99_ms.known)
		return strbuf_format("mean %s", format_latency(stats->mean_ms).text);
	return strbuf_format("p50 %s  p99 %s", format_latency(stats->p50_ms).text,
			     format_latency(stats->p99_ms).text);
}

struct strbuf format_slo(const struct slo_status *slo)
{
	const char *verdict = slo->met.value ? "met" : "MISSED";

	return strbuf_format("SLO %s %s", format_or_unknown(slo->objective),
			     slo->met.known ? verdict : "unknown");
}

struct strbuf format_port_name(const char *device, int64_t port)
{
	struct strbuf line = strbuf_format("%s", format_or_unknown(device));

	if (port > 1)
		strbuf_append(&line, "/%d", (int)port);
	return line;
}

struct strbuf format_port(const struct rdma_port *port)
{
	struct strbuf line = format_port_name(port->device, port->port);

	strbuf_append(&line, " %s", format_or_unknown(port->state));
	if (port->rate_gbps.known)
		strbuf_append(&line, " %gG", port->rate_gbps.value);
	return line;
}

struct strbuf format_qp_counts(const struct rdma *rdma)
{
	size_t counts[QP_STATES] = { 0 };
	struct strbuf line = strbuf_format("QPs");

	for_each(qp, rdma->qps, rdma->qp_count)
		counts[qp->state]++;
	for (unsigned state = 0; state < QP_STATES; state++)
		if (counts[state] || state == QP_RTS || state == QP_ERR)
			strbuf_append(&line, " %zu %s", counts[state],
				      format_or_unknown(enum_word(&qp_state_names, state)));
	return line;
}

/* Returns the source's reason without a leading "NAME: ", which the caller has already written. */
static const char *strip_source_name(const struct source_status *source)
{
	const char *rest = text_after(source->reason, format_or_unknown(source->name));

	return rest && text_after(rest, ": ") ? rest + 2 : source->reason;
}

struct strbuf format_source(const struct source_status *source)
{
	struct strbuf line = strbuf_format("%s", format_or_unknown(source->name));

	if (source->state != SOURCE_OK || !source->reason)
		strbuf_append(&line, " %s", enum_word(&source_state_names, source->state));
	if (source->state == SOURCE_STALE && source->age_ms.known)
		strbuf_append(&line, " for %s", units_stopwatch(source->age_ms.value).text);
	if (source->reason)
		strbuf_append(&line, ": %s", strip_source_name(source));
	return line;
}

const char *format_no_latency(const struct snapshot *snapshot)
{
	const struct source_status *source = snapshot_source(snapshot, "latency");

	return source && source->reason ? source->reason : "no samples yet";
}

bool format_source_has_notice(const struct snapshot *snapshot, const struct source_status *source)
{
	if (!snapshot->latency_count && source->reason == format_no_latency(snapshot))
		return false;
	return source->state != SOURCE_OK || source->reason;
}

struct strbuf format_governed_job(const struct governed_job *job)
{
	struct strbuf line = strbuf_format("%s: %s", format_or_unknown(job->title),
					   job->governed ? "governed" : "not governed");

	if (job->kept_percent.known)
		strbuf_append(&line, ", kept %.0f%%", job->kept_percent.value);
	if (job->reason)
		strbuf_append(&line, "; %s", job->reason);
	return line;
}
