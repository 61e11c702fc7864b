/* What follows from a GPU's ids. */
#ifndef NODE_KFD_GPU_MODELS_H
#define NODE_KFD_GPU_MODELS_H

#include <stdbool.h>
#include <stdint.h>

/* "MI300X", or NULL. */
const char *gpu_model_name(int64_t device_id);

/* These take a gfx_target_version. */
static inline int gpu_model_major(int64_t version)
{
	return (int)(version / 10000);
}

static inline int gpu_model_minor(int64_t version)
{
	return (int)(version / 100 % 100);
}

/* Whether the chip is built of XCCs, even if this node has only one of them. */
bool gpu_model_has_xccs(int64_t version);
/* How many processes the scheduler can map at once. */
int gpu_model_vmids(int64_t version, int64_t xccs);

#endif
