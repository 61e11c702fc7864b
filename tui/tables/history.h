/*
 * What the console remembers of earlier snapshots: series of values for its charts, and the latest
 * events. Time is divided into bins of equal length, and a bin's "age" counts back from the newest,
 * which is 0. All of it has a fixed limit, so the console's memory does not grow.
 */
#ifndef TABLES_HISTORY_H
#define TABLES_HISTORY_H

#include "tables/gpu_rows.h"

/* These limit the bins of each series, the number of series, and the number of events. */
#define HISTORY_BINS 512
#define HISTORY_SERIES 4096
#define HISTORY_EVENTS 1000

enum gpu_sensor {
	GPU_SENSOR_BUSY,
	GPU_SENSOR_VRAM,
	GPU_SENSOR_POWER,
	GPU_SENSOR_TEMPERATURE,
	GPU_SENSOR_COUNT
};

/* A series is one quantity over time. Each bin keeps the highest value that fell in it. */
struct history_series;

struct history {
	int64_t bin_ms;
	int64_t bin;	  /* the bin of the newest snapshot */
	int span;	  /* how many bins, up to @bin, that snapshot's values are written to */
	int64_t gap;	  /* the latest non-zero distance between two snapshots, in bins */
	bool has_begun;	  /* a snapshot has been added */
	bool was_holding; /* some job was held in the newest snapshot */
	struct history_series **series_list; /* sorted by name */
	size_t series_count;
	struct event events[HISTORY_EVENTS]; /* a ring buffer */
	size_t events_added; /* in all, including those that have been overwritten */
};

void history_init(struct history *history, int64_t bin_ms);
void history_release(struct history *history);

/*
 * Records a snapshot's values and events. The values fill the bins since the snapshot before,
 * unless that was unusually long ago. If time has gone backwards, every series starts again.
 */
void history_add(struct history *history, const struct snapshot *snapshot);
/* Records only the values, as for a snapshot from before the console was opened. */
void history_add_values(struct history *history, const struct snapshot *snapshot);
/* Stores a copy of @event. */
void history_add_event(struct history *history, const struct event *event);

/* Returns the event that is @age places before the newest, or NULL if there is none. */
const struct event *history_event(const struct history *history, size_t age);

/* Returns the sensor's current value in @gpu. */
struct opt_real history_read_sensor(const struct gpu *gpu, enum gpu_sensor sensor);

/*
 * These find a series: a GPU's sensor, a queue's packet rate, or a latency's 50th or 99th
 * percentile. Each returns NULL if no value has been recorded.
 */
const struct history_series *history_gpu(const struct history *history, const struct gpu_row *row,
					 enum gpu_sensor sensor);
const struct history_series *history_queue(const struct history *history,
					   const struct process *process,
					   const struct queue *queue);
const struct history_series *history_latency(const struct history *history,
					     const struct latency_series *series, int percentile);
/* Returns the value of @age bins ago, or NAN if it is unknown or the series is NULL. */
double history_value(const struct history *history, const struct history_series *series, int age);
/* Returns whether some job was held throughout the bin of that @age. */
bool history_was_held(const struct history *history, int age);

#endif
