/* What can fill the screen. Each view is a file in this folder and a row in views.c. */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "console/view.h"

extern const struct view processes_view, process_view, sources_view, help_view;
extern const struct view rdma_view, ports_view;
extern const struct view latency_view;
extern const struct view queues_view, mqd_view, hardware_view, gpu_view, events_view;
extern const struct view *const views[VIEW_COUNT];

#endif
