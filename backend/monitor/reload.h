/*
 * Gives a running `serve` the settings of its configuration file anew. A request is queued from any
 * thread. The sampler reads and checks the file before a pass, and changes the roles, the services
 * and the latency inputs. The control thread only gets the finished settings for the governor,
 * along with that pass's snapshot, and then sends the reply. No part is closed, so claims and the
 * gate's connections stay as they are.
 */
#ifndef MONITOR_RELOAD_H
#define MONITOR_RELOAD_H

#include "monitor/wiring.h"
#include "qos/reload.h"

/* @given is what @wiring was opened with. It and the reader's context must outlive the result. */
struct reload *reload_open(struct wiring *wiring, const struct settings *given,
			   const struct settings_reader *reader);
/* Call this after the governor has been closed. Requests that still wait get no reply. */
void reload_close(struct reload *reload);

/*
 * Queues a request by the operator @who, and takes over @reply_fd, which may be -1. Any thread may
 * call it, and it waits for nothing. It is an admin_reload_fn whose @context is a struct reload.
 */
void reload_request(void *context, int reply_fd, const char *who);

/* The sampler calls this before each pass. It takes up one request, if there is any. */
void reload_begin_pass(struct reload *reload);
/* The sampler calls this between control_observe() and governor_observe(). */
void reload_end_pass(struct reload *reload, const struct snapshot *snapshot);
/* The sampler calls this last, so that the governor has acted on the snapshot before the reply. */
void reload_reply(struct reload *reload);

#endif
