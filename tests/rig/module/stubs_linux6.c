// SPDX-License-Identifier: GPL-2.0
/* Provides the stubs that only Linux 6.12's amdkfd needs in this form. */
#include "rig.h"
#include "stubs.h"

/* clang-format off */

/* MES has no waves to pause or trap. */
int amdgpu_mes_suspend(struct amdgpu_device *adev) SUCCEEDS
int amdgpu_mes_resume(struct amdgpu_device *adev) SUCCEEDS
int amdgpu_mes_flush_shader_debugger(struct amdgpu_device *adev, u64 context) SUCCEEDS
int amdgpu_mes_set_shader_debugger(struct amdgpu_device *adev, u64 context, u32 control,
	const u32 *watch, u32 flags, bool trap) SUCCEEDS
