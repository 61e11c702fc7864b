/*
 * Turns the values of a snapshot into the text that both the console and `snapshot` show. Results
 * are returned by value, so that a call can be an argument of printf: format_clock(ms).text
 */
#ifndef TABLES_FORMAT_H
#define TABLES_FORMAT_H

#include "qos/strbuf.h"
#include "qos/units.h"
#include "tables/gpu_rows.h"

/* Returns @text, or "?" if it is NULL. */
const char *format_or_unknown(const char *text);
/* Returns the process's command line, or its name if that is unknown. */
const char *format_command(const struct process *process);

/* The comment on each of these is an example of its result. */
struct quantity format_clock(int64_t time_ms);		     /* "14:05:30", in local time */
struct quantity format_date(int64_t time_ms);		     /* "2026-03-01", in local time */
struct quantity format_countdown(int64_t left_ms);	     /* "0:23" */
struct quantity format_age(int64_t age_ms);		     /* "42s", "17m", "3h": three cells */
struct quantity format_gpu_range(const struct gpu_row *row); /* "3", "8-15" */
struct quantity format_latency(struct opt_real ms);	     /* "1.9 ms" */

struct strbuf format_node(const struct snapshot *snapshot);	     /* "8 x MI308X  CPSCH" */
struct strbuf format_process(const struct process *process);	     /* "41207 python train.py" */
struct strbuf format_percentiles(const struct latency_stats *stats); /* "p50 4 ms  p99 9 ms" */
struct strbuf format_port_name(const char *device, int64_t port);    /* "mlx5_0", "mlx4_0/2" */
struct strbuf format_port(const struct rdma_port *port);	     /* "mlx5_0 ACTIVE 400G" */
struct strbuf format_qp_counts(const struct rdma *rdma);	     /* "QPs 64 RTS 0 ERR" */
/* Returns the source's state and reason, such as "rls stale for 0:05: cause; fix". */
struct strbuf format_source(const struct source_status *source);

struct strbuf format_slo(const struct slo_status *slo); /* "SLO p99<80ms met" */
/* Returns a title such as "Queue 3 of 41207 python train.py". */
struct strbuf format_queue(const struct process *process, const struct queue *queue);
/*
 * Returns the text for an empty list of processes or queues: @none, unless the list is empty only
 * because the driver cannot be read.
 */
const char *format_empty_list(const struct snapshot *snapshot, const char *none);
/* Returns the reason why data from the source of that name is missing. */
const char *format_source_reason(const struct snapshot *snapshot, const char *source_name);

/* Returns the text to show when the snapshot has no latency series. */
const char *format_no_latency(const struct snapshot *snapshot);
/*
 * Returns whether @source has a problem or a remark that format_no_latency() does not already show.
 */
bool format_source_has_notice(const struct snapshot *snapshot, const struct source_status *source);

/* Returns "41207 python train.py: governed, kept 31%", or says why the job is not governed. */
struct strbuf format_governed_job(const struct governed_job *job);

#endif
