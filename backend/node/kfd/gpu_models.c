#include "node/kfd/gpu_models.h"

#include "qos/memory.h"

#define MI100_VERSION 90008
#define MI200_VERSION 90010

/*
 * The names are those of libdrm's amdgpu.ids. Radeon models share ids, so the installed libdrm
 * names those.
 */
static const struct {
	uint16_t device_id;
	const char *name;
} models[] = {
	{ 0x738c, "MI100" },	 { 0x7408, "MI250X" },	  { 0x740c, "MI250" },
	{ 0x740f, "MI210" },	 { 0x74a0, "MI300A" },	  { 0x74a1, "MI300X" },
	{ 0x74a2, "MI308X" },	 { 0x74a5, "MI325X" },	  { 0x74a8, "MI308X HF" },
	{ 0x74a9, "MI300X HF" }, { 0x74b5, "MI300X VF" }, { 0x74b6, "MI308X" },
	{ 0x74bd, "MI300X HF" }, { 0x75a0, "MI350X" },	  { 0x75a3, "MI355X" },
	{ 0x75b0, "MI350X VF" }, { 0x75b3, "MI355X VF" },
};

const char *gpu_model_name(int64_t device_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].device_id == device_id)
			return models[i].name;
	return NULL;
}

bool gpu_model_has_xccs(int64_t version)
{
	return gpu_model_major(version) == 9 && gpu_model_minor(version) >= 4;
}

int gpu_model_vmids(int64_t version, int64_t xccs)
{
	if (gpu_model_has_xccs(version))
		return xccs == 1 ? 6 : 13;
	return version == MI100_VERSION || version == MI200_VERSION ? 13 : 8;
}
