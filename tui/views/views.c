#include "views/views.h"

const struct view *const views[VIEW_COUNT] = {
	// clang-format off
	[VIEW_PROCESSES] = &processes_view,
	[VIEW_QUEUES] = &queues_view,
	[VIEW_HARDWARE] = &hardware_view,
	[VIEW_RDMA] = &rdma_view,
	[VIEW_LATENCY] = &latency_view,
	[VIEW_EVENTS] = &events_view,
	[VIEW_PROCESS] = &process_view,
	[VIEW_MQD] = &mqd_view,
	[VIEW_GPU] = &gpu_view,
	[VIEW_PORTS] = &ports_view,
	[VIEW_SOURCES] = &sources_view,
	[VIEW_HELP] = &help_view,
	// clang-format on
};
