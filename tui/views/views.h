/*
 * The views, each of which is one whole screen of the console. console/view.h explains the
 * interface. To add one, write a file in this folder, name it in enum view_id, and enter it in
 * views.c. A view is a stack of panels (panels/panels.h), and a panel with no height is not drawn.
 */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "console/view.h"

extern const struct view processes_view, process_view, sources_view, help_view;
extern const struct view rdma_view, ports_view;
extern const struct view latency_view;
extern const struct view queues_view, mqd_view, hardware_view, gpu_view, events_view;
/* This table is indexed by enum view_id. Pass it to console_new(). */
extern const struct view *const views[VIEW_COUNT];

#endif
