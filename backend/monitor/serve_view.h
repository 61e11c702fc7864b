/*
 * What a console or `snapshot` shows when it is not root's. For a member of --status-group it is
 * the snapshot of `serve`, in place of the little that this user could read. For anyone else it
 * marks what only root can know as unknown. The functions belong to the sampling thread.
 */
#ifndef MONITOR_SERVE_VIEW_H
#define MONITOR_SERVE_VIEW_H

#include "snapshot/source.h"

/* @latency is this program's own source of latencies, which must outlive every fill. */
struct serve_view *serve_view_open(const struct source_context *context, struct source *latency);
void serve_view_close(struct serve_view *view);

/* Fills the empty @draft from `serve`. If it returns false, the usual sources must do that. */
bool serve_view_fill(struct serve_view *view, struct snapshot *draft,
		     const struct sample_request *request);
/* Call this after the usual sources. It takes back what they cannot know, and says why. */
void serve_view_mark_unknown(const struct serve_view *view, struct snapshot *draft);

#endif
