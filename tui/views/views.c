#include "views/views.h"

const struct view *const views[VIEW_COUNT] = {
	[VIEW_PROCESSES] = &processes_view, [VIEW_RDMA] = &rdma_view,
	[VIEW_LATENCY] = &latency_view,	    [VIEW_PROCESS] = &process_view,
	[VIEW_PORTS] = &ports_view,	    [VIEW_SOURCES] = &sources_view,
	[VIEW_HELP] = &help_view,
};
