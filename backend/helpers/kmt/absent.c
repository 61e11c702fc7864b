/*
 * This file replaces library.c in a build without libhsakmt. `doctor` can still ask the helper for
 * the driver's version, but no GPU is listed and no queue can be created.
 */
#include <err.h>

#include "helpers/kmt/library.h"

static _Noreturn void exit_without_library(void)
{
	errx(1, "built without libhsakmt");
}

enum kmt_library library_kind(void)
{
	return KMT_ABSENT;
}

void library_list_gpus(struct kmt_info *info)
{
	info->is_listed = false;
}

bool library_start(uint32_t render_minor, bool wants_sdma_queue)
{
	(void)render_minor;
	(void)wants_sdma_queue;
	exit_without_library();
}

void library_submit(uint32_t number)
{
	(void)number;
	exit_without_library();
}

uint32_t library_completed(void)
{
	exit_without_library();
}

struct kmt_gpu library_open_gpu(uint32_t render_minor)
{
	(void)render_minor;
	exit_without_library();
}

void *library_allocate(size_t bytes)
{
	(void)bytes;
	exit_without_library();
}

void library_start_aql(void *page, void *read_index, void *write_index, uint64_t packets)
{
	(void)page;
	(void)read_index;
	(void)write_index;
	(void)packets;
	exit_without_library();
}

void library_stop(void)
{
	exit_without_library();
}
