#include "export/recording/recorder.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/worker.h"
#include "export/recording/file_writer.h"
#include "export/recording/final_snapshot.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "snapshot/events.h"

/* This many snapshots may wait while the worker is busy. Later ones are dropped. */
#define MAX_WAITING 64
#define FLUSH_TIMEOUT_NS (5 * NS_PER_S)

struct snapshot_batch {
	const struct snapshot *snapshots[MAX_WAITING];
	size_t count;
};

/* The worker owns this while it writes a batch, and the sampler at all other times. */
struct recorder_worker_state {
	struct file_writer output;
	unsigned secrets;
	struct snapshot_batch batch;
	struct error failure; /* the most recent one */
	bool has_just_failed; /* the batch's last snapshot was not written */
	size_t lost;	      /* snapshots that were not written, since the sampler last looked */
};

struct recorder {
	struct source source;
	const struct source_context *context;
	const struct snapshot *last;
	struct worker *worker; /* NULL if we do without a recording */
	struct recorder_worker_state *writer;
	struct snapshot_batch waiting;
	struct error trouble; /* the most recent failure */
	bool is_failing;
	size_t lost;
};

static void clear_batch(struct snapshot_batch *batch)
{
	for_each(snapshot, batch->snapshots, batch->count)
		snapshot_release(*snapshot);
	batch->count = 0;
}

static void write_batch(void *state)
{
	struct recorder_worker_state *writer = state;

	for_each(snapshot, writer->batch.snapshots, writer->batch.count) {
		char *line = snapshot_to_json(*snapshot, writer->secrets);

		writer->has_just_failed =
			!file_writer_append(&writer->output, line, &writer->failure);
		writer->lost += writer->has_just_failed;
		free(line);
	}
	clear_batch(&writer->batch);
}

static void release_writer(void *state)
{
	struct recorder_worker_state *writer = state;

	clear_batch(&writer->batch);
	files_close(&writer->output.fd);
	free(writer->output.path);
	free(writer);
}

static void report_failure(struct recorder *recorder, const struct error *trouble)
{
	if (!recorder->is_failing)
		events_add(recorder->context->events, EVENT_ERROR, "recording-failed", 0, "%s",
			   trouble->text);
	recorder->is_failing = true;
	recorder->trouble = *trouble;
}

static void report_slow_disk(struct recorder *recorder)
{
	struct error trouble;

	error_set(&trouble, STATUS_FAILED,
		  "the recording's disk does not keep up; record to a local one");
	report_failure(recorder, &trouble);
}

/*
 * Collects the last batch's outcome and starts the next. Returns false while the worker is busy.
 */
static bool exchange_batch(struct recorder *recorder, int64_t timeout_ns)
{
	struct recorder_worker_state *writer = recorder->writer;

	if (!worker_wait(recorder->worker, timeout_ns))
		return false;
	if (writer->lost)
		report_failure(recorder, &writer->failure);
	recorder->is_failing = writer->has_just_failed;
	recorder->lost += writer->lost;
	writer->lost = 0;
	if (recorder->waiting.count) {
		writer->batch = recorder->waiting;
		recorder->waiting.count = 0;
		worker_begin(recorder->worker);
	}
	return true;
}

void recorder_add(struct recorder *recorder, const struct snapshot *snapshot)
{
	if (!recorder->worker)
		return;
	snapshot_release(recorder->last);
	recorder->last = snapshot_retain(snapshot);
	if (recorder->waiting.count < MAX_WAITING) {
		recorder->waiting.snapshots[recorder->waiting.count++] = snapshot_retain(snapshot);
	} else {
		recorder->lost++;
		report_slow_disk(recorder);
	}
	exchange_batch(recorder, 0);
}

/* Returns false if the disk hangs. */
static bool wait_until_written(struct recorder *recorder)
{
	/* The first turn waits for the batch under way, and the second for what was queued behind
	 * it. */
	for (int batch = 0; batch < 2; batch++)
		if (!exchange_batch(recorder, FLUSH_TIMEOUT_NS))
			return false;
	return true;
}

bool recorder_flush(struct recorder *recorder, struct error *error)
{
	if (!recorder->worker)
		return true;
	if (!wait_until_written(recorder))
		report_slow_disk(recorder);
	*error = recorder->trouble;
	return recorder->trouble.status == STATUS_DONE;
}

static void report_status(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct recorder *recorder = CONTAINER_OF(source, struct recorder, source);
	const char *reason = NULL;

	(void)request;
	if (!recorder->worker) {
		if (recorder->is_failing)
			draft_set_source(draft, "recording", SOURCE_UNAVAILABLE,
					 (struct opt_int){ 0 }, recorder->trouble.text);
		return;
	}
	exchange_batch(recorder, 0);
	if (recorder->lost)
		reason = arena_format(draft->arena, "%zu snapshot%s lost: %s", recorder->lost,
				      recorder->lost == 1 ? " was" : "s were",
				      recorder->trouble.text);
	draft_set_source(draft, "recording", recorder->is_failing ? SOURCE_STALE : SOURCE_OK,
			 (struct opt_int){ 0 }, reason);
}

static void add_final_snapshot(struct recorder *recorder)
{
	/* A report's recording is exactly what it printed. */
	if (!recorder->last || recorder->context->flags.is_report)
		return;
	const struct snapshot *final = final_snapshot_build(recorder->last, recorder->context);

	if (final) {
		recorder_add(recorder, final);
		snapshot_release(final);
		wait_until_written(recorder);
	}
}

void recorder_close(struct recorder *recorder)
{
	if (recorder->worker) {
		if (wait_until_written(recorder))
			add_final_snapshot(recorder);
		worker_abandon(recorder->worker);
	}
	clear_batch(&recorder->waiting);
	snapshot_release(recorder->last);
	free(recorder);
}

struct recorder *recorder_open(const struct source_context *context, struct error *error)
{
	const struct settings *settings = context->settings;
	struct recorder *recorder = memory_alloc(1, sizeof(*recorder));
	struct recorder_worker_state *writer = memory_alloc(1, sizeof(*writer));

	*recorder = (struct recorder){ .source = { .fill = report_status }, .context = context };
	writer->secrets = snapshot_secrets_wanted(settings);
	writer->output = (struct file_writer){
		.path = memory_copy_text(settings->record),
		.noun = "recording",
		.line_start = "{\"schema\":",
		.limit_bytes = settings->record_limit_mib * (int64_t)MIB,
		.fd = -1,
	};
	/* `serve` must start even if it cannot record, so its worker tries again with each
	 * snapshot. */
	if (context->flags.retries_recording ||
	    file_writer_open(&writer->output, &recorder->trouble)) {
		recorder->writer = writer;
		recorder->worker = worker_new("recorder", write_batch, release_writer, writer);
		return recorder;
	}
	/* It is no failure if another program, usually `serve`, already records to that file. */
	recorder->is_failing = !writer->output.is_taken;
	release_writer(writer);
	if (settings->record_is_configured)
		return recorder;
	*error = recorder->trouble;
	free(recorder);
	return NULL;
}

struct source *recorder_source(struct recorder *recorder)
{
	return &recorder->source;
}
