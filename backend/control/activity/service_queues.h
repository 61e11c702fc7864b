/*
 * Keeps a queue watcher (queue_watcher.h) on the compute queues that each new snapshot shows for
 * one service, so that it follows new queues, restarts and new processes. It also says in words why
 * queues cannot be watched. All of it runs on the control thread.
 */
#ifndef CONTROL_ACTIVITY_SERVICE_QUEUES_H
#define CONTROL_ACTIVITY_SERVICE_QUEUES_H

#include "base/arena.h"
#include "control/activity/queue_watcher.h"
#include "qos/snapshot.h"

/* The owner sets the first group of members, and zeroes the rest. */
struct service_queues {
	struct loop *loop;
	int root_fd; /* -1 if the snapshots are not of this machine's processes */
	/* Returns whether @queue of @process belongs to the service, and is worth watching. */
	bool (*is_wanted)(void *context, const struct process *process, const struct queue *queue);
	loop_handler *changed; /* is called when service_queues_state() may have changed */
	void *context;

	struct queue_watcher *watcher; /* NULL while there is nothing to poll */
	char obstacle[400];	       /* why some of the wanted queues are not polled, or empty */
};

/* Watches the wanted queues of @snapshot. */
void service_queues_follow(struct service_queues *self, const struct snapshot *snapshot);
/* Stops polling. Call this before the struct is freed. */
void service_queues_stop(struct service_queues *self);

/* The state is unknown while a read is blocked, which nothing announces. So ask regularly. */
enum queues_state service_queues_state(const struct service_queues *self);
/* Returns why some or all of the wanted queues cannot be read, or NULL. */
const char *service_queues_explain(const struct service_queues *self, struct arena *arena);
/* Returns a process with a queue that is stuck, and so no longer counts as work, or 0. */
pid_t service_queues_stuck_pid(const struct service_queues *self);

#endif
