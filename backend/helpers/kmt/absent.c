/* Stands in for library.c in a build without libhsakmt. */
#include <err.h>

#include "helpers/kmt/library.h"

static _Noreturn void refuse(void)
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
	refuse();
}

void library_submit(uint32_t number)
{
	(void)number;
	refuse();
}

uint32_t library_completed(void)
{
	refuse();
}

void library_stop(void)
{
	refuse();
}
