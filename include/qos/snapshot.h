/*
 * A snapshot is all that is known of the node at one moment, as plain data. The backend produces
 * one at each refresh, and the screen, the JSON output, the metrics and the recordings are all made
 * from it.
 *
 * A published snapshot never changes, owns all that it points to, and can be written as JSON and
 * read back. Its text is safe to print. A NULL text is unknown, and `sources` says why.
 */
#ifndef QOS_SNAPSHOT_H
#define QOS_SNAPSHOT_H

#include <stdatomic.h>

#include "qos/error.h"
#include "qos/governor.h"
#include "qos/gpu.h"
#include "qos/latency.h"
#include "qos/process.h"
#include "qos/rdma.h"
#include "qos/service.h"
#include "qos/settings.h"
#include "qos/verdict.h"

/* This is the version of the JSON format. Adding a key does not change it. */
#define SNAPSHOT_SCHEMA 1

enum source_state {
	SOURCE_UNAVAILABLE,
	SOURCE_STALE,
	SOURCE_OK
};
extern const struct enum_names source_state_names;

/* Says whether one source of data, such as the sensors, could be read, and how old its data is. */
struct source_status {
	const char *name;
	enum source_state state;
	const char *reason; /* "cause; fix". An ok source may have one too, as a remark */
	struct opt_int age_ms;
};

/* The reason of a source begins with this while a read of it has yet to return. */
#define SOURCE_STILL_READING "still "
bool source_awaits_first_read(const struct source_status *source);

enum event_level {
	EVENT_INFO,
	EVENT_WARNING,
	EVENT_ERROR
};
extern const struct enum_names event_level_names;

/* Events of these kinds are routine on a healthy node. */
#define EVENT_QUEUES_CHANGED "queues-changed"
#define EVENT_EVICTED "evicted"
/* An event of this kind says whether a hold helped. */
#define EVENT_VERDICT "verdict"

struct event {
	int64_t time_ms;
	enum event_level level;
	const char *kind; /* for scripts: "suspended" */
	struct opt_int pid;
	const char *text;
};

struct snapshot {
	int schema;
	int64_t time_ms; /* since 1970 */
	const char *host;
	bool simulated;
	struct source_status *sources;
	size_t source_count;
	struct gpu *gpus;
	size_t gpu_count;
	struct process *processes; /* by pid */
	size_t process_count;
	struct service *services; /* the configured ones first */
	size_t service_count;
	struct rdma rdma;
	struct latency_series *latency;
	size_t latency_count;
	struct verdict *verdicts; /* on the holds that last or have just ended; the oldest first */
	size_t verdict_count;
	struct governor_status *governor; /* NULL if none runs */
	struct event *events;		  /* since the snapshot before */
	size_t event_count;

	struct arena *arena;
};

/* These take and drop a reference, on any thread. Both accept NULL. */
const struct snapshot *snapshot_retain(const struct snapshot *snapshot);
void snapshot_release(const struct snapshot *snapshot);

/* Each of these lookups returns NULL if there is no match. */
const struct process *snapshot_process(const struct snapshot *snapshot, pid_t pid);
const struct gpu *snapshot_gpu(const struct snapshot *snapshot, struct opt_int gpu_id);
const struct source_status *snapshot_source(const struct snapshot *snapshot, const char *name);
const struct service *snapshot_service(const struct snapshot *snapshot, const char *name);

/* Returns the GPUs on which @process has queues. */
struct gpu_set snapshot_process_gpus(const struct snapshot *snapshot,
				     const struct process *process);

/* The tenants' data, which JSON has only on request. */
enum json_secret {
	JSON_COMMAND_LINES = 1 << 0,
	JSON_KERNEL_NAMES = 1 << 1,
};

/* Returns the bits of enum json_secret that the operator has asked for. */
unsigned snapshot_secrets_wanted(const struct settings *settings);
/* Returns one line of JSON without a newline, with those @secrets; release it with free(). */
char *snapshot_to_json(const struct snapshot *snapshot, unsigned secrets);
/* Parses such a line. Returns a snapshot for the caller to release, or NULL with @error set. */
const struct snapshot *snapshot_from_json(const char *text, size_t length, struct error *error);

/*
 * Returns whether we know, for any queue of @process, if it is on the runlist. Under the MES
 * scheduler we seldom do.
 */
bool process_knows_runlist(const struct process *process);
/* Returns whether @event is of a routine kind. Those are many, so only the Events view has them. */
bool event_is_routine(const struct event *event);

#endif
