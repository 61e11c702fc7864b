/* What the console remembers of earlier snapshots. All of it is bounded. */
#ifndef TABLES_HISTORY_H
#define TABLES_HISTORY_H

#include "tables/gpu_rows.h"

#define HISTORY_BINS 512
#define HISTORY_TRACKS 4096
#define HISTORY_EVENTS 1000

enum gpu_sensor {
	GPU_SENSOR_BUSY,
	GPU_SENSOR_VRAM,
	GPU_SENSOR_POWER,
	GPU_SENSOR_TEMPERATURE,
	GPU_SENSOR_COUNT
};

/* One quantity over time: the highest value in each bin. */
struct history_series;

struct history {
	int64_t bin_ms;
	int64_t bin; /* of the newest snapshot */
	int span;    /* the bins that it covers */
	int64_t gap; /* in bins, between the last two snapshots that shared none */
	bool has_begun, was_holding;
	struct history_series **tracks; /* by name */
	size_t track_count;
	struct event events[HISTORY_EVENTS]; /* a ring */
	size_t events_added;
};

void history_init(struct history *history, int64_t bin_ms);
void history_release(struct history *history);

/*
 * A snapshot covers the time since the one before, unless that was unusually long. If time runs
 * backwards, tracks start anew.
 */
void history_add(struct history *history, const struct snapshot *snapshot);
void history_add_event(struct history *history, const struct event *event);

/* Age 0 is the newest. NULL past the oldest. */
const struct event *history_event(const struct history *history, size_t age);

struct opt_real history_read_sensor(const struct gpu *gpu, enum gpu_sensor sensor);

/* Each is NULL if nothing is known. */
const struct history_series *history_gpu(const struct history *history, const struct gpu_row *row,
					 enum gpu_sensor sensor);
const struct history_series *history_queue(const struct history *history,
					   const struct process *process,
					   const struct queue *queue);
const struct history_series *history_latency(const struct history *history,
					     const struct latency_series *series, int percentile);
/* NAN if unknown. Accepts a NULL track. */
double history_value(const struct history *history, const struct history_series *track, int age);
/* Whether something was held throughout that bin. */
bool history_was_held(const struct history *history, int age);

#endif
