#include "tables/history.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define RUNNING_TRACK "running"
#define LATE_BINS 5
/* The rest are kept for GPUs and latency sources that come later. */
#define TRACKS_OPEN_TO_QUEUES (HISTORY_TRACKS * 3 / 4)

struct history_series {
	char *name;
	int64_t newest_bin;
	float values[HISTORY_BINS]; /* a ring */
};

struct series_name {
	char text[512];
};

void history_init(struct history *history, int64_t bin_ms)
{
	memset(history, 0, sizeof(*history));
	history->bin_ms = bin_ms;
}

static void drop_tracks_before(struct history *history, int64_t bin)
{
	size_t kept = 0;

	for_each(track, history->tracks, history->track_count) {
		if ((*track)->newest_bin >= bin) {
			history->tracks[kept++] = *track;
			continue;
		}
		free((*track)->name);
		free(*track);
	}
	history->track_count = kept;
}

static void release_event(struct event *event)
{
	free((char *)event->kind);
	free((char *)event->text);
}

void history_release(struct history *history)
{
	drop_tracks_before(history, INT64_MAX);
	free(history->tracks);
	for (size_t i = 0; i < HISTORY_EVENTS; i++)
		release_event(&history->events[i]);
}

static int compare_name(const void *name, const void *track)
{
	return strcmp(name, (*(struct history_series *const *)track)->name);
}

static struct history_series *find_track(const struct history *history, const char *name)
{
	struct history_series **found = array_search(name, history->tracks, history->track_count,
						     sizeof(struct history_series *), compare_name);

	return found ? *found : NULL;
}

static struct history_series *add_track(struct history *history, const char *name)
{
	struct history_series *track = memory_alloc(1, sizeof(*track));
	struct history_series **place = ARRAY_PUSH(history->tracks, history->track_count);

	track->name = memory_copy_text(name);
	track->newest_bin = history->bin - HISTORY_BINS;
	for (; place > history->tracks && compare_name(name, place - 1) < 0; place--)
		place[0] = place[-1];
	*place = track;
	return track;
}

static size_t slot_of(int64_t bin)
{
	return (size_t)((uint64_t)bin % HISTORY_BINS);
}

static void record(struct history *history, const char *name, struct opt_real value)
{
	struct history_series *track = find_track(history, name);

	if (!value.known || (!track && history->track_count == HISTORY_TRACKS))
		return;
	if (!track)
		track = add_track(history, name);
	while (track->newest_bin < history->bin)
		track->values[slot_of(++track->newest_bin)] = NAN;
	for (int age = 0; age < history->span; age++) {
		float *stored = &track->values[slot_of(history->bin - age)];

		*stored = fmaxf(*stored, (float)value.value);
	}
}

/* By address and id, since indices shift when a GPU comes or goes. Partitions share all but VRAM.
 */
static struct series_name gauge_name(const struct gpu_row *row, enum gpu_sensor sensor)
{
	const struct gpu *gpu = &row->gpu;
	struct series_name name;

	text_format(name.text, sizeof(name.text), "gauge %d %s", (int)sensor,
		    gpu->pci ? gpu->pci : "");
	if (!gpu->pci || (row->is_partition && sensor == GPU_SENSOR_VRAM))
		text_append(name.text, sizeof(name.text), " %d %" PRId64, gpu->node,
			    gpu->gpu_id.value);
	return name;
}

static struct series_name queue_name(const struct process *process, const struct queue *queue)
{
	struct series_name name;

	text_format(name.text, sizeof(name.text), "queue %d %" PRId64 " %" PRId64, process->id.pid,
		    process->id.start_time,
		    queue->id.known ? queue->id.value : process->queues - queue - 1);
	return name;
}

struct opt_real history_read_sensor(const struct gpu *gpu, enum gpu_sensor sensor)
{
	struct opt_int whole = sensor == GPU_SENSOR_BUSY ? gpu->busy_percent : gpu->vram_used_bytes;

	if (sensor == GPU_SENSOR_POWER || sensor == GPU_SENSOR_TEMPERATURE)
		return sensor == GPU_SENSOR_POWER ? gpu->power_watts : gpu->temperature_celsius;
	return (struct opt_real){ whole.known, (double)whole.value };
}

static void record_gpus(struct history *history, const struct snapshot *snapshot)
{
	size_t count;
	struct gpu_row *rows = gpu_rows_build(snapshot, &count);

	for_each(row, rows, count)
		for (enum gpu_sensor sensor = 0; sensor < GPU_SENSOR_COUNT; sensor++)
			if (!row->is_partition || sensor == GPU_SENSOR_VRAM)
				record(history, gauge_name(row, sensor).text,
				       history_read_sensor(&row->gpu, sensor));
	free(rows);
}

static void record_queue(struct history *history, const struct process *process,
			 const struct queue *queue)
{
	struct series_name name = queue_name(process, queue);

	if (history->track_count < TRACKS_OPEN_TO_QUEUES || find_track(history, name.text))
		record(history, name.text, queue->packets_per_s);
}

static struct series_name latency_name(const struct latency_series *series, int percentile)
{
	struct series_name name;

	text_format(name.text, sizeof(name.text), "p%d %d %s", percentile, (int)series->metric,
		    series->source ? series->source : "");
	return name;
}

static void advance(struct history *history, int64_t time_ms)
{
	int64_t bin = time_ms / history->bin_ms;
	bool continues = history->has_begun && bin >= history->bin;

	drop_tracks_before(history, continues ? bin - HISTORY_BINS + 1 : INT64_MAX);
	int64_t gap = continues ? bin - history->bin : 0;
	/* After Ctrl-Z, say, or where a recording stopped. A slow one has the same gap each time.
	 */
	bool was_away = gap > history->gap + LATE_BINS;

	history->span = was_away ? 1 : (int)MIN(MAX(gap, 1), HISTORY_BINS);
	history->gap = gap ? gap : history->gap;
	history->was_holding &= continues && !was_away;
	history->bin = bin;
	history->has_begun = true;
}

void history_add(struct history *history, const struct snapshot *snapshot)
{
	advance(history, snapshot->time_ms);
	/* A toggle brings a snapshot at once, so the time before it passed in the earlier state. */
	record(history, RUNNING_TRACK, known_real(!history->was_holding));
	history->was_holding = false;
	for_each(process, snapshot->processes, snapshot->process_count)
		history->was_holding |= process->hold != NULL;
	record_gpus(history, snapshot);
	for_each(process, snapshot->processes, snapshot->process_count)
		for_each(queue, process->queues, process->queue_count)
			if (queue->packets_per_s.known)
				record_queue(history, process, queue);
	for_each(series, snapshot->latency, snapshot->latency_count) {
		const struct latency_stats *recent = &series->recent;
		bool has_only_mean = !recent->p50_ms.known && !recent->p99_ms.known;

		record(history, latency_name(series, 50).text, recent->p50_ms);
		record(history, latency_name(series, 99).text,
		       has_only_mean ? recent->mean_ms : recent->p99_ms);
	}
	for_each(event, snapshot->events, snapshot->event_count)
		history_add_event(history, event);
}

void history_add_event(struct history *history, const struct event *event)
{
	struct event *stored = &history->events[history->events_added++ % HISTORY_EVENTS];

	release_event(stored);
	*stored = *event;
	stored->kind = memory_copy_text(event->kind ? event->kind : "");
	stored->text = memory_copy_text(event->text ? event->text : "");
}

const struct event *history_event(const struct history *history, size_t age)
{
	if (age >= MIN(history->events_added, HISTORY_EVENTS))
		return NULL;
	return &history->events[(history->events_added - 1 - age) % HISTORY_EVENTS];
}

const struct history_series *history_gpu(const struct history *history, const struct gpu_row *row,
					 enum gpu_sensor sensor)
{
	return find_track(history, gauge_name(row, sensor).text);
}

const struct history_series *history_queue(const struct history *history,
					   const struct process *process, const struct queue *queue)
{
	return queue->type == QUEUE_SDMA ? NULL
					 : find_track(history, queue_name(process, queue).text);
}

const struct history_series *history_latency(const struct history *history,
					     const struct latency_series *series, int percentile)
{
	return find_track(history, latency_name(series, percentile).text);
}

double history_value(const struct history *history, const struct history_series *track, int age)
{
	if (!track || age >= HISTORY_BINS || history->bin - age > track->newest_bin)
		return NAN;
	return track->values[slot_of(history->bin - age)];
}

bool history_was_held(const struct history *history, int age)
{
	return history_value(history, find_track(history, RUNNING_TRACK), age) == 0;
}
