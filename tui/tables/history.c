#include "tables/history.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* This series is 1 in each bin in which there was a moment with no job held, and else 0. */
#define RUNNING_SERIES "running"
/* A gap between snapshots that is this many bins longer than the last one counts as a pause. */
#define LATE_BINS 5
/*
 * Queues may use only this many series, so that a GPU or latency source that appears later gets
 * one.
 */
#define SERIES_OPEN_TO_QUEUES (HISTORY_SERIES * 3 / 4)

struct history_series {
	char *name;
	int64_t newest_bin;
	float values[HISTORY_BINS]; /* a ring buffer; NAN is unknown */
};

/* A series is looked up by a name that is made from the identity of what it measures. */
struct series_name {
	char text[512];
};

void history_init(struct history *history, int64_t bin_ms)
{
	memset(history, 0, sizeof(*history));
	history->bin_ms = bin_ms;
}

static void drop_series_before(struct history *history, int64_t bin)
{
	size_t kept = 0;

	for_each(series, history->series_list, history->series_count) {
		if ((*series)->newest_bin >= bin) {
			history->series_list[kept++] = *series;
			continue;
		}
		free((*series)->name);
		free(*series);
	}
	history->series_count = kept;
}

static void release_event(struct event *event)
{
	free((char *)event->kind);
	free((char *)event->text);
}

void history_release(struct history *history)
{
	drop_series_before(history, INT64_MAX);
	free(history->series_list);
	for (size_t i = 0; i < HISTORY_EVENTS; i++)
		release_event(&history->events[i]);
}

static int compare_name(const void *name, const void *series)
{
	return strcmp(name, (*(struct history_series *const *)series)->name);
}

static struct history_series *find_series(const struct history *history, const char *name)
{
	struct history_series **found =
		array_search(name, history->series_list, history->series_count,
			     sizeof(struct history_series *), compare_name);

	return found ? *found : NULL;
}

static struct history_series *add_series(struct history *history, const char *name)
{
	struct history_series *series = memory_alloc(1, sizeof(*series));
	struct history_series **place = ARRAY_PUSH(history->series_list, history->series_count);

	series->name = memory_copy_text(name);
	series->newest_bin = history->bin - HISTORY_BINS;
	for (; place > history->series_list && compare_name(name, place - 1) < 0; place--)
		place[0] = place[-1];
	*place = series;
	return series;
}

static size_t get_ring_index(int64_t bin)
{
	return (size_t)((uint64_t)bin % HISTORY_BINS);
}

static void record_value(struct history *history, const char *name, struct opt_real value)
{
	struct history_series *series = find_series(history, name);

	if (!value.known || (!series && history->series_count == HISTORY_SERIES))
		return;
	if (!series)
		series = add_series(history, name);
	while (series->newest_bin < history->bin)
		series->values[get_ring_index(++series->newest_bin)] = NAN;
	for (int age = 0; age < history->span; age++) {
		float *stored = &series->values[get_ring_index(history->bin - age)];

		*stored = fmaxf(*stored, (float)value.value);
	}
}

/*
 * The name uses the PCI address and the GPU's id, because indices shift when a GPU comes or goes.
 * The partitions of a card share every sensor but VRAM.
 */
static struct series_name name_sensor_series(const struct gpu_row *row, enum gpu_sensor sensor)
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

static struct series_name name_queue_series(const struct process *process,
					    const struct queue *queue)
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
				record_value(history, name_sensor_series(row, sensor).text,
					     history_read_sensor(&row->gpu, sensor));
	free(rows);
}

static void record_queue(struct history *history, const struct process *process,
			 const struct queue *queue)
{
	struct series_name name = name_queue_series(process, queue);

	if (history->series_count < SERIES_OPEN_TO_QUEUES || find_series(history, name.text))
		record_value(history, name.text, queue->packets_per_s);
}

static struct series_name name_latency_series(const struct latency_series *series, int percentile)
{
	struct series_name name;

	text_format(name.text, sizeof(name.text), "p%d %d %s", percentile, (int)series->metric,
		    series->source ? series->source : "");
	return name;
}

/* Moves the newest bin to @time_ms, drops series that have aged out, and sets the span. */
static void advance_to_time(struct history *history, int64_t time_ms)
{
	int64_t bin = time_ms / history->bin_ms;
	bool continues = history->has_begun && bin >= history->bin;

	drop_series_before(history, continues ? bin - HISTORY_BINS + 1 : INT64_MAX);
	int64_t gap = continues ? bin - history->bin : 0;
	/*
	 * Nothing is known about a pause (Ctrl-Z, or a break in a recording), so its bins stay
	 * empty. A recording with a long refresh time has the same gap every time, which is no
	 * pause.
	 */
	bool is_after_pause = gap > history->gap + LATE_BINS;

	history->span = is_after_pause ? 1 : (int)MIN(MAX(gap, 1), HISTORY_BINS);
	history->gap = gap ? gap : history->gap;
	history->was_holding &= continues && !is_after_pause;
	history->bin = bin;
	history->has_begun = true;
}

void history_add_values(struct history *history, const struct snapshot *snapshot)
{
	advance_to_time(history, snapshot->time_ms);
	/*
	 * A suspend or resume causes a snapshot at once, so the time up to this snapshot was spent
	 * in the state of the one before.
	 */
	record_value(history, RUNNING_SERIES, known_real(!history->was_holding));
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

		record_value(history, name_latency_series(series, 50).text, recent->p50_ms);
		record_value(history, name_latency_series(series, 99).text,
			     has_only_mean ? recent->mean_ms : recent->p99_ms);
	}
}

void history_add(struct history *history, const struct snapshot *snapshot)
{
	history_add_values(history, snapshot);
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
	return find_series(history, name_sensor_series(row, sensor).text);
}

const struct history_series *history_queue(const struct history *history,
					   const struct process *process, const struct queue *queue)
{
	return queue->type == QUEUE_SDMA
		       ? NULL
		       : find_series(history, name_queue_series(process, queue).text);
}

const struct history_series *history_latency(const struct history *history,
					     const struct latency_series *series, int percentile)
{
	return find_series(history, name_latency_series(series, percentile).text);
}

double history_value(const struct history *history, const struct history_series *series, int age)
{
	if (!series || age >= HISTORY_BINS || history->bin - age > series->newest_bin)
		return NAN;
	return series->values[get_ring_index(history->bin - age)];
}

bool history_was_held(const struct history *history, int age)
{
	return history_value(history, find_series(history, RUNNING_SERIES), age) == 0;
}
