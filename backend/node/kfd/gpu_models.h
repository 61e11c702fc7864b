/* Facts about AMD's GPU models that the driver does not report, by PCI id or by generation. */
#ifndef NODE_KFD_GPU_MODELS_H
#define NODE_KFD_GPU_MODELS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns a name such as "MI300X", or NULL for an id that is not in the table. */
const char *gpu_model_name(int64_t device_id);

/* Every @version here is KFD's gfx_target_version, in which 90402 stands for gfx942. */
static inline int gpu_model_major(int64_t version)
{
	return (int)(version / 10000);
}

static inline int gpu_model_minor(int64_t version)
{
	return (int)(version / 100 % 100);
}

/* Returns whether the chip is built of XCCs (compute dies), even if a partition has only one. */
bool gpu_model_has_xccs(int64_t version);
/* Returns how many processes the scheduler can map at once: each needs a VMID. */
int gpu_model_vmids(int64_t version, int64_t xccs);

#endif
